package dev.sluice.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import dev.sluice.testbed.PostgresProcess;
import dev.sluice.testbed.RespClient;
import dev.sluice.testbed.ServerBinary;
import dev.sluice.testbed.ServerProcess;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.Assert;

/** A real server, a real PostgreSQL, and the instances of the application on them. */
final class Deployment implements AutoCloseable {

	static final Duration PATIENCE = Duration.ofSeconds(60);

	private final ServerProcess server;

	private final PostgresProcess postgres = PostgresProcess.start();

	private final SingleConnectionDataSource database = new SingleConnectionDataSource(this.postgres.jdbcUrl(), true);

	private final List<Instance> instances = new ArrayList<>();

	private final Path directory;

	final RespClient redis;

	final JdbcTemplate jdbc = new JdbcTemplate(this.database);

	final Journal journal = new Journal(this.jdbc);

	Deployment(String name, ServerBinary binary) throws IOException {
		this.directory = Files.createDirectories(Path.of("target", "deployments", name + " on " + binary));
		this.server = ServerProcess.start(binary);
		this.redis = this.server.connect();
	}

	static List<ServerBinary> servers() {
		Assert.state(ServerBinary.first().isPresent(), "Name a server in the system property " + ServerBinary.PROPERTY);
		return ServerBinary.all();
	}

	static ConditionFactory await(String what) {
		return Awaitility.await(what)
			.atMost(PATIENCE)
			.pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(50));
	}

	/** Starts an instance, and does not wait for it. */
	Instance launch(Version version, String... properties) throws IOException {
		Stream<String> addresses = Stream.of("spring.data.redis.host=" + this.server.host(),
				"spring.data.redis.port=" + this.server.port(), "spring.datasource.url=" + this.postgres.jdbcUrl());
		Instance instance = new Instance(version, file(version + ".log"),
				Stream.concat(addresses, Stream.of(properties)).toList());
		this.instances.add(instance);
		return instance;
	}

	Instance start(Version version, String... properties) throws IOException {
		Instance instance = launch(version, properties);
		await(version + " has started").until(instance::hasStarted);
		return instance;
	}

	Path file(String name) {
		return this.directory.resolve(name);
	}

	/** Sums a command such as {@code XLEN} over the keys that match a pattern. */
	long total(String command, String pattern) {
		return this.redis.callList("KEYS", pattern)
			.stream()
			.mapToLong((key) -> this.redis.callLong(command, key))
			.sum();
	}

	/** Makes the retries and scheduled sends due sooner, as if that time had passed. */
	void advanceTime(Duration time) {
		for (String pattern : List.of("*:sluice:retries:*", "*:sluice:schedule")) {
			for (Object key : this.redis.callList("KEYS", pattern)) {
				for (Object member : this.redis.callList("ZRANGE", key, 0, -1)) {
					this.redis.call("ZADD", key, "XX", "INCR", -time.toMillis(), member);
				}
			}
		}
	}

	@Override
	public void close() {
		this.instances.forEach(Instance::kill);
		this.redis.close();
		this.database.destroy();
		this.postgres.close();
		this.server.close();
	}

}
