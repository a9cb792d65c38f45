package dev.sluice.system.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.sluice.testbed.FaultProxy;
import dev.sluice.testbed.ServerBinary;
import dev.sluice.testbed.ServerProcess;

import org.springframework.util.FileSystemUtils;

/**
 * A server that confirms nothing before it is on disk, and the applications around it.
 * Their logs and journals stay under {@code target/faults}.
 */
final class Rig implements AutoCloseable {

	private final List<Node> nodes = new ArrayList<>();

	private final Path directory;

	private final ServerProcess server;

	Rig(String name, ServerBinary binary) throws IOException {
		this.directory = Path.of("target", "faults", name).toAbsolutePath();
		FileSystemUtils.deleteRecursively(this.directory);
		Files.createDirectories(this.directory);
		this.server = ServerProcess.start(binary, "--appendonly", "yes", "--appendfsync", "always");
	}

	/**
	 * Adds a node that is not yet started.
	 * @param properties asked at each start for {@code name=value} pairs
	 */
	Node node(String name, Class<?> application, Supplier<List<String>> properties) {
		Supplier<List<String>> all = () -> Stream
			.concat(properties.get().stream(), Stream.of("spring.application.name=" + application.getSimpleName(),
					"spring.data.redis.repositories.enabled=false"))
			.toList();
		Node node = new Node(name, application, all, this.directory, FaultProxy.to(this.server.port()));
		this.nodes.add(node);
		return node;
	}

	ServerProcess server() {
		return this.server;
	}

	Path directory() {
		return this.directory;
	}

	@Override
	public void close() {
		this.nodes.forEach(Node::close);
		this.server.close();
	}

}
