package dev.sluice.system.listener;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;

import dev.sluice.EntryId;
import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Size;

import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.StreamRecords;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.GenericJacksonJsonRedisSerializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.AbstractMessageConverter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.util.MimeType;

import static org.assertj.core.api.Assertions.assertThat;

class ListenerArgumentsTests {

	@ServerTest
	void aMethodGetsThePayloadAndItsHeadersWhateverTheApplicationsOwnTemplateDoes(TestServer server) {
		Detailed listener = new Detailed();
		App app = server.app(listener, TypingTemplate.class).properties("shop.stream=shop:orders.v1").start();
		Order order = new Order("Zoë", "A-22", 3);
		EntryId id = app.bean(StreamTemplate.class)
			.send("shop:orders.v1", order, SendOptions.defaults().withKey("k").withHeader("tenant", "12"));
		assertThat(listener.seen(1))
			.containsExactly(List.of(order, 12, id.toString(), "shop:orders.v1", "billing", "k", 1, "Order"));
		assertThat(server.entries("shop:orders.v1").get(0)).containsEntry("payload",
				"{\"customer\":\"Zoë\",\"sku\":\"A-22\",\"qty\":3}");
		Recorder.awaitAcknowledged(server, "shop:orders.v1", "billing");
	}

	@ServerTest
	void entriesOfOtherProducersBindOrAreDeadLetteredWithTheFieldNamed(TestServer server, Logs logs) {
		Foreign listener = new Foreign();
		App app = server.app(listener).properties("sluice.streams.python.format.body-field=data").start();
		StringRedisTemplate redis = app.bean(StringRedisTemplate.class);
		Order order = new Order("4711", "A-22", 3);
		byte[] binary = { (byte) 0xff, (byte) 0xfe, 0 };
		Cart cart = new Cart(true, List.of(order, new Order("x", "y", 1)), Instant.parse("2026-03-01T08:00:00Z"));

		server.add("orders", "customer", "4711", "sku", "A-22", "qty", "3", "unknown", "x");
		server.add("orders", "customer", "SECRET", "qty", "SECRET");
		server.add("orders", "colour", "SECRET");
		server.add("orders", "customer", binary, "qty", "1");
		redis.opsForStream().add("orders", Map.of("customer", "4711", "sku", "A-22", "qty", "3"));
		redis.opsForStream().add(StreamRecords.objectBacked(order).withStreamKey("orders"));
		server.add("python", "data", "\uFEFF{\"customer\": 4711,\r\n\"sku\": \"A-22\", \"qty\": \"3\", \"new\": []}",
				"type", "TheirName");
		assertThat(listener.seen(4)).containsExactly(order, order, order, order);
		redis.opsForStream().add(StreamRecords.objectBacked(cart).withStreamKey("carts"));
		assertThat(listener.seen(5)).last().isEqualTo(cart);
		server.add("blobs", "payload", binary);
		assertThat(listener.seen(6)).last().isEqualTo(binary);

		assertThat(Recorder.deadLetters(server, "orders", "g", 3)).extracting((letter) -> letter.get("sluice-cause"))
			.satisfiesExactlyInAnyOrder((cause) -> assertThat(cause).contains("'qty'"),
					(cause) -> assertThat(cause).contains("'colour'"),
					(cause) -> assertThat(cause).contains("'customer' is not text"));
		assertThat(logs.containing("SECRET")).isEmpty();
	}

	@ServerTest
	void anInvalidPayloadIsDeadLetteredAtOnceAndAListenerCanReadTheDeadLetter(TestServer server, Logs logs) {
		Validating listener = new Validating();
		server.app(listener).autoConfigurations(ValidationAutoConfiguration.class).start();
		server.add("names", "payload", "{\"name\":\"ok\"}");
		assertThat(listener.seen(1)).containsExactly(new Name("ok"));
		String id = server.add("names", "payload", "{\"name\":\"SECRET\"}");
		Message<?> letter = (Message<?>) listener.seen(2).get(1);
		assertThat(letter.getPayload()).isEqualTo("{\"name\":\"SECRET\"}");
		assertThat(letter.getHeaders()).containsEntry(StreamHeaders.ORIGIN_ID, EntryId.of(id))
			.containsEntry(StreamHeaders.ORIGIN_STREAM, "names")
			.containsEntry(StreamHeaders.ORIGIN_GROUP, "g")
			.containsEntry(StreamHeaders.ORIGIN_ATTEMPTS, 1);
		assertThat(letter.getHeaders().get(StreamHeaders.FAILED_AT, Instant.class))
			.isAfterOrEqualTo(EntryId.of(id).instant());
		assertThat(letter.getHeaders().get(StreamHeaders.CAUSE, String.class)).contains("'name' size must be");
		assertThat(letter.getHeaders().get(StreamHeaders.STACK_TRACE, String.class)).doesNotContain("SECRET");
		assertThat(logs.containing("SECRET")).isEmpty();
	}

	@ServerTest
	void theApplicationsConverterAndBootsMapperAreHonoured(TestServer server) {
		Foreign listener = new Foreign();
		server.app(listener, new CsvConverter())
			.properties("spring.jackson.property-naming-strategy=UPPER_CAMEL_CASE")
			.start();
		server.add("orders", "payload", "a,b,1", "sluice-content-type", "text/csv");
		server.add("orders", "payload", "{\"Customer\":\"c\",\"Sku\":\"d\",\"Qty\":2}");
		assertThat(listener.seen(2)).containsExactly(new Order("a", "b", 1), new Order("c", "d", 2));
	}

	record Order(String customer, String sku, int qty) {
	}

	record Cart(boolean gift, List<Order> orders, Instant placed) {
	}

	record Name(@Size(max = 3) String name) {
	}

	static class Detailed extends Recorder {

		@StreamListener(stream = "${shop.stream}", group = "billing")
		void bill(Order order, @Header int tenant, @Header(StreamHeaders.ENTRY_ID) String id,
				@Headers Map<String, Object> headers) {
			note(List.of(order, tenant, id, headers.get(StreamHeaders.STREAM), headers.get(StreamHeaders.GROUP),
					headers.get(StreamHeaders.KEY), headers.get(StreamHeaders.ATTEMPT),
					headers.get(StreamHeaders.TYPE)));
		}

	}

	static class Foreign extends Recorder {

		@StreamListener(stream = { "orders", "python" }, group = "g", types = "TheirName")
		void order(Order order) {
			note(order);
		}

		@StreamListener(stream = "carts", group = "g")
		void cart(Cart cart) {
			note(cart);
		}

		@StreamListener(stream = "blobs", group = "g")
		void blob(byte[] bytes) {
			note(bytes);
		}

	}

	static class Validating extends Recorder {

		@StreamListener(stream = "names", group = "g")
		void name(List<@Valid Name> names) {
			names.forEach(this::note);
		}

		@StreamListener(stream = "names", deadLettersOf = "g", group = "audit")
		void letter(Message<String> letter) {
			note(letter);
		}

	}

	static class TypingTemplate {

		@Bean
		RedisTemplate<String, Object> redisTemplate(RedisConnectionFactory connections) {
			RedisTemplate<String, Object> template = new RedisTemplate<>();
			template.setConnectionFactory(connections);
			template
				.setDefaultSerializer(GenericJacksonJsonRedisSerializer.builder().enableUnsafeDefaultTyping().build());
			return template;
		}

	}

	static class CsvConverter extends AbstractMessageConverter {

		CsvConverter() {
			super(MimeType.valueOf("text/csv"));
		}

		@Override
		protected boolean supports(Class<?> type) {
			return type == Order.class;
		}

		@Override
		protected Object convertFromInternal(Message<?> message, Class<?> type, Object hint) {
			String[] cells = new String((byte[]) message.getPayload(), StandardCharsets.UTF_8).split(",", -1);
			return new Order(cells[0], cells[1], Integer.parseInt(cells[2]));
		}

	}

}
