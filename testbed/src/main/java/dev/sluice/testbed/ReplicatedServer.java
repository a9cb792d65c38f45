package dev.sluice.testbed;

/**
 * A primary with one replica.
 */
public final class ReplicatedServer implements AutoCloseable {

	private final Fleet fleet;

	private volatile ServerProcess primary;

	private volatile ServerProcess replica;

	ReplicatedServer(Fleet fleet) {
		this.fleet = fleet;
		this.primary = fleet.startServer();
		this.replica = fleet.startServer("--replicaof", this.primary.host(), Integer.toString(this.primary.port()));
		awaitReplica();
	}

	public ServerProcess primary() {
		return this.primary;
	}

	public ServerProcess replica() {
		return this.replica;
	}

	/**
	 * Waits until the replica follows the primary and has caught up, as after a restart.
	 */
	public void awaitReplica() {
		Replication.awaitFollowing(this.replica, this.primary);
	}

	/**
	 * Swaps the roles and loses no write. Clients stay connected to the old primary,
	 * which now answers writes with READONLY. A restart brings back a server's first
	 * role.
	 */
	public void swapRoles() {
		ServerProcess demoted = this.primary;
		demoted.call("FAILOVER");
		Wait.until("the roles are swapped", () -> Replication.follows(demoted, this.replica));
		this.primary = this.replica;
		this.replica = demoted;
	}

	@Override
	public void close() {
		this.fleet.close();
	}

}
