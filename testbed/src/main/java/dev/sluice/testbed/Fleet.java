package dev.sluice.testbed;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

import dev.sluice.testbed.ServerProcess.Launch;

/**
 * The processes of one topology, which end together.
 */
final class Fleet implements AutoCloseable {

	private final List<ServerProcess> processes = new ArrayList<>();

	private final ServerBinary binary;

	private final List<String> commonArguments;

	Fleet(ServerBinary binary, String... commonArguments) {
		this.binary = binary;
		this.commonArguments = List.of(commonArguments);
	}

	ServerProcess startServer(String... arguments) {
		return startServer((port) -> List.of(arguments));
	}

	ServerProcess startServer(IntFunction<List<String>> arguments) {
		return start(Launch
			.server((port) -> Stream.concat(arguments.apply(port).stream(), this.commonArguments.stream()).toList()));
	}

	ServerProcess start(Launch launch) {
		ServerProcess process = new ServerProcess(this.binary, launch);
		this.processes.add(process);
		return process;
	}

	@Override
	public void close() {
		this.processes.forEach(ServerProcess::close);
	}

}
