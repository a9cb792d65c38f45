package dev.sluice.test;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.data.redis.health.DataRedisHealthIndicator;
import org.springframework.boot.data.redis.health.DataRedisReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.session.Session;
import org.springframework.session.SessionRepository;
import org.springframework.session.data.redis.RedisSessionRepository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** The embedded server takes the place of the application's Redis for all its uses. */
@SpringBootTest(properties = "spring.cache.redis.time-to-live=1h")
class RestOfTheApplicationTests {

	@Autowired
	private LettuceConnectionFactory connections;

	@Autowired
	private StringRedisTemplate redis;

	@Autowired
	private StreamTester tester;

	@Test
	void springCacheStoresExpiresAndClears(@Autowired CacheManager caches) {
		Cache prices = caches.getCache("prices");
		prices.put("A-22", 250);
		await().until(() -> this.redis.hasKey("prices::A-22"));
		assertThat(prices.get("A-22", Integer.class)).isEqualTo(250);
		this.tester.advanceTime(Duration.ofHours(2));
		assertThat(prices.get("A-22", () -> 300)).isEqualTo(300);
		assertThat(prices.invalidate()).isTrue();
		assertThat(prices.get("A-22")).isNull();
	}

	@Test
	void springSessionSavesRenamesAndDeletes() {
		RedisTemplate<String, Object> template = new RedisTemplate<>();
		template.setConnectionFactory(this.connections);
		template.setKeySerializer(RedisSerializer.string());
		template.setHashKeySerializer(RedisSerializer.string());
		template.afterPropertiesSet();
		// Sessions end at an instant by this host's clock, and the server's may be ahead
		RedisSessionRepository sessions = new RedisSessionRepository(template);
		sessions.setDefaultMaxInactiveInterval(Duration.ofDays(1));
		assertSessionsWork(sessions);
	}

	private static <S extends Session> void assertSessionsWork(SessionRepository<S> sessions) {
		S session = sessions.createSession();
		session.setAttribute("basket", "A-22");
		sessions.save(session);
		String oldId = session.getId();
		String newId = session.changeSessionId();
		sessions.save(session);
		assertThat(sessions.findById(oldId)).isNull();
		assertThat(sessions.findById(newId).<String>getAttribute("basket")).isEqualTo("A-22");
		sessions.deleteById(newId);
		assertThat(sessions.findById(newId)).isNull();
	}

	@Test
	void bootsHealthChecksAreUp() {
		assertThat(List.of(new DataRedisHealthIndicator(this.connections).health(),
				new DataRedisReactiveHealthIndicator(this.connections).health().block()))
			.extracting(Health::getStatus)
			.containsOnly(Status.UP);
	}

	@Test
	void redisTemplateWorksWithEveryEverydayType() {
		this.redis.opsForValue().set("visits", "1", Duration.ofMinutes(1));
		assertThat(this.redis.opsForValue().increment("visits")).isEqualTo(2);
		this.redis.opsForHash().put("user", "name", "Zoë");
		assertThat(this.redis.opsForHash().entries("user")).isEqualTo(Map.of("name", "Zoë"));
		this.redis.opsForList().rightPushAll("queue", "a", "b");
		assertThat(this.redis.opsForList().leftPop("queue")).isEqualTo("a");
		this.redis.opsForSet().add("tags", "a", "a", "b");
		assertThat(this.redis.opsForSet().members("tags")).containsOnly("a", "b");
		this.redis.opsForZSet().add("scores", "high", 2.5);
		this.redis.opsForZSet().add("scores", "low", 1);
		assertThat(this.redis.opsForZSet().range("scores", 0, -1)).containsExactly("low", "high");
		assertThat(this.redis.execute(RedisScript.of("return redis.call('GET', KEYS[1])", String.class),
				List.of("visits")))
			.isEqualTo("2");
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	@EnableCaching
	static class Application {

	}

}
