package dev.sluice.system;

import java.util.List;
import java.util.function.Supplier;

import dev.sluice.testbed.RespClient;

/** A server, or a topology, that one test after another uses. */
final class SharedServer {

	static final String EMBEDDED = "embedded";

	private final String name;

	private final Topology topology;

	private final Supplier<Running> starter;

	private Running running;

	SharedServer(String name, Topology topology, Supplier<Running> starter) {
		this.name = name;
		this.topology = topology;
		this.starter = starter;
	}

	String name() {
		return this.name;
	}

	Topology topology() {
		return this.topology;
	}

	boolean isEmbedded() {
		return this.name.equals(EMBEDDED);
	}

	synchronized Running running() {
		if (this.running == null) {
			this.running = this.starter.get();
		}
		return this.running;
	}

	synchronized void empty() {
		if (this.running == null) {
			return;
		}
		for (int port : this.running.primaryPorts().get()) {
			try (RespClient client = RespClient.connect(port)) {
				client.call("FLUSHALL");
				client.call("CONFIG", "RESETSTAT");
			}
		}
	}

	/** Ends the server, so that the next test starts a new one. */
	synchronized void discard() throws Exception {
		Running ending = this.running;
		this.running = null;
		if (ending != null) {
			ending.server().close();
		}
	}

	/** A started server, and the properties by which an application finds it. */
	record Running(AutoCloseable server, Supplier<List<Integer>> primaryPorts, List<String> properties) {
	}

}
