package dev.sluice.embedded;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

import dev.sluice.testbed.ServerBinary;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.Consumer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RStream;
import org.redisson.api.RedissonClient;
import org.redisson.api.stream.StreamAddArgs;
import org.redisson.api.stream.StreamCreateGroupArgs;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamReadGroupArgs;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XAutoClaimParams;
import redis.clients.jedis.params.XReadGroupParams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * Each client adds an entry, reads it in a group, looks at the group and acknowledges.
 */
class ClientTests extends ServerTestSupport {

	private static final Map<String, String> FIELDS = Map.of("sku", "A-22");

	@Test
	void theExampleOfTheManualRuns() {
		try (EmbeddedStreamServer server = EmbeddedStreamServer.builder()
			.profile(ServerProfile.VALKEY_9)
			.build()
			.start(); RedisClient client = RedisClient.create("redis://" + server.host() + ":" + server.port())) {
			RedisCommands<String, String> redis = client.connect().sync();
			redis.set("token", "abc", SetArgs.Builder.ex(60));
			server.advanceTime(Duration.ofMinutes(2));
			assertThat(redis.get("token")).isNull();
		}
	}

	@ParameterizedTest
	@EnumSource
	@SuppressWarnings("unchecked") // Lettuce takes the streams as generic varargs
	void lettuceWorks(ProtocolVersion protocol) {
		try (RedisClient lettuce = RedisClient.create(address())) {
			lettuce.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
			RedisCommands<String, String> redis = lettuce.connect().sync();
			redis.xgroupCreate(StreamOffset.from("s", "0"), "g", XGroupCreateArgs.Builder.mkstream());
			String id = redis.xadd("s", FIELDS);
			assertThat(redis.xreadgroup(Consumer.from("g", "c"), StreamOffset.lastConsumed("s")).get(0).getBody())
				.isEqualTo(FIELDS);
			assertThat(redis.xpending("s", "g").getConsumerMessageCount()).isEqualTo(Map.of("c", 1L));
			this.server.faults().loseNextReply("XACK");
			assertThat(redis.xack("s", "g", id)).as("the reply to the command that Lettuce sent again").isZero();
			assertThat(redis.xpending("s", "g").getCount()).isZero();
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "RESP2", "RESP3" })
	void jedisWorks(RedisProtocol protocol) {
		try (Jedis jedis = new Jedis(this.server.host(), this.server.port(),
				DefaultJedisClientConfig.builder().protocol(protocol).timeoutMillis(60_000).build())) {
			jedis.xgroupCreate("s", "g", new StreamEntryID(), true);
			StreamEntryID id = jedis.xadd("s", StreamEntryID.NEW_ENTRY, FIELDS);
			assertThat(jedis
				.xreadGroupAsMap("g", "c", new XReadGroupParams().block(100),
						Map.of("s", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY))
				.get("s")
				.get(0)
				.getFields()).isEqualTo(FIELDS);
			assertThat(jedis.xautoclaim("s", "g", "d", 0, new StreamEntryID(), new XAutoClaimParams()).getValue())
				.hasSize(1);
			assertThat(jedis.xinfoStreamFull("s").getGroups().get(0).getConsumers()).hasSize(2);
			assertThat(jedis.xack("s", "g", id)).isOne();
		}
	}

	@Test
	void redissonWorks() {
		Config config = new Config().setCodec(StringCodec.INSTANCE).setNettyThreads(2);
		config.useSingleServer().setAddress(address()).setConnectionMinimumIdleSize(1).setTimeout(60_000);
		RedissonClient redisson = Redisson.create(config);
		try {
			RStream<String, String> stream = redisson.getStream("s");
			stream.createGroup(StreamCreateGroupArgs.name("g").makeStream());
			StreamMessageId id = stream.add(StreamAddArgs.entries(FIELDS));
			assertThat(stream.readGroup("g", "c", StreamReadGroupArgs.neverDelivered())).isEqualTo(Map.of(id, FIELDS));
			assertThat(stream.listGroups().get(0).getPending()).isOne();
			assertThat(stream.listConsumers("g").get(0).getName()).isEqualTo("c");
			assertThat(stream.getInfo().getLastGeneratedId()).isEqualTo(id);
			assertThat(stream.ack("g", id)).isOne();
			assertThat(redisson.getLock("lock").tryLock()).isTrue();
			redisson.getLock("lock").unlock();
		}
		finally {
			redisson.shutdown(0, 10, TimeUnit.SECONDS);
		}
	}

	@Test
	void theCommandLineClientAndTheBenchmarkWork() throws Exception {
		Optional<ServerBinary> binary = ServerBinary.first();
		assumeTrue(binary.isPresent(), "needs the tools of a real server");
		run(binary.get().benchmark(), "-q", "-n", "200", "-c", "4", "-P", "10", "XADD", "s", "*", "f", "v");
		assertThat(Long.parseLong(run(binary.get().cli(), "-3", "XLEN", "s").strip())).isGreaterThanOrEqualTo(200);
		assertThat(run(binary.get().cli(), "--scan")).isEqualToIgnoringNewLines("s");
		assertThat(run(binary.get().benchmark(), "-q", "-n", "100", "-c", "2"))
			.contains("PING_INLINE", "ZPOPMIN", "MSET")
			.doesNotContainIgnoringCase("error");
	}

	private String run(Path tool, String... arguments) throws Exception {
		List<String> command = new ArrayList<>(
				List.of(tool.toString(), "-h", this.server.host(), "-p", "" + this.server.port()));
		command.addAll(List.of(arguments));
		Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(process.waitFor()).as(output).isZero();
		return output;
	}

	private String address() {
		return "redis://" + this.server.host() + ":" + this.server.port();
	}

}
