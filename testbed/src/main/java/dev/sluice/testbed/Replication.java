package dev.sluice.testbed;

/**
 * What the topologies ask about a server's role.
 */
final class Replication {

	private Replication() {
	}

	static boolean isPrimary(ServerProcess server) {
		return server.isAlive() && info(server).contains("role:master");
	}

	static boolean follows(ServerProcess replica, ServerProcess primary) {
		if (!replica.isAlive()) {
			return false;
		}
		String info = info(replica);
		return info.contains("master_port:" + primary.port()) && info.contains("master_link_status:up");
	}

	/**
	 * Waits until writes flow: after a first sync the replica reports its link as up
	 * before the primary has begun to feed it.
	 */
	static void awaitFollowing(ServerProcess replica, ServerProcess primary) {
		Wait.until(replica + " follows " + primary, () -> follows(replica, primary));
		try (RespClient client = primary.connect()) {
			// Replicated like a write, but leaves no key
			client.call("PUBLISH", "testbed", "");
			Wait.until(replica + " has caught up", () -> client.callLong("WAIT", 1, 100) > 0);
		}
	}

	private static String info(ServerProcess server) {
		return String.valueOf(server.call("INFO", "replication"));
	}

}
