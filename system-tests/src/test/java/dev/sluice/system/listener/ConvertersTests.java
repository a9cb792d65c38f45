package dev.sluice.system.listener;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import com.google.protobuf.Timestamp;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.eventstore.EventStore;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.converter.AbstractMessageConverter;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.converter.ProtobufMessageConverter;
import org.springframework.messaging.converter.SimpleMessageConverter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.MimeType;

import static org.assertj.core.api.Assertions.assertThat;

/** Has the Java of docs/payloads.md and docs/converters.md. */
class ConvertersTests {

	private static final Order ORDER = new Order("4711", "A-22", 3);

	@ParameterizedTest
	@ValueSource(strings = { "payloads.md", "converters.md" })
	void theJavaOfAPageIsTheCodeOfThisTest(String page) throws IOException {
		String source = Files.readString(Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java"));
		Matcher examples = Pattern.compile("(?s)```java(.*?)```").matcher(Files.readString(Path.of("../docs", page)));
		assertThat(examples.results()).isNotEmpty()
			.allSatisfy((example) -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
	}

	@ServerTest
	void springIntegrationsConvertersChangeNothing(TestServer server) {
		Billing billing = new Billing();
		App app = server.app(billing, Neighbours.class).start();
		assertThat(app.context().getBeansOfType(MessageConverter.class)).hasSizeGreaterThan(2);
		UUID trace = new UUID(1, 2);
		StreamTemplate streams = app.bean(StreamTemplate.class);

		streams.send("orders", MessageBuilder.withPayload(ORDER).setHeader("trace", trace).build());
		streams.send("numbers", 7);
		app.bean(EventStore.class).append("order:1", 0, List.of(ORDER));

		assertThat(billing.seen(1)).containsExactly(List.of(ORDER, trace));
		String json = "{\"customer\":\"4711\",\"sku\":\"A-22\",\"qty\":3}";
		assertThat(server.entries("orders").get(0)).containsEntry("payload", json);
		assertThat(server.entries("order:1").get(0)).containsEntry("payload", json);
		assertThat(server.entries("numbers")).containsExactly(Map.of("payload", "7", "type", "Integer"));
	}

	@ServerTest
	void protobufAndAvroTravelBesideJson(TestServer server, Logs logs) {
		Binary listener = new Binary();
		StreamTemplate streams = server.app(listener, Neighbours.class, Formats.class)
			.start()
			.bean(StreamTemplate.class);
		Timestamp time = Timestamp.newBuilder().setSeconds(1772366400).setNanos(5).build();
		Reading reading = new Reading();
		reading.put(0, 21.5);

		streams.sendAll("mixed", List.of(time, reading, ORDER));
		assertThat(listener.seen(3)).containsExactlyInAnyOrder(time, reading, ORDER);
		assertThat(server.entries("mixed")).extracting((entry) -> entry.get("sluice-content-type"))
			.containsExactly("application/x-protobuf;charset=UTF-8", "application/avro", null);

		server.add("mixed", "payload", time.toByteArray(), "type", "Timestamp", "sluice-content-type",
				"application/x-protobuf");
		assertThat(listener.seen(4)).last().isEqualTo(time);

		server.add("mixed", "payload", new byte[] { -1 }, "type", "Timestamp", "sluice-content-type",
				"application/x-protobuf", "token", "SECRET");
		server.add("mixed", "payload", new byte[] { -1 }, "type", "Reading", "sluice-content-type", "application/avro");
		assertThat(Recorder.deadLetters(server, "mixed", "g", 2))
			.allSatisfy((letter) -> assertThat(letter).containsEntry("sluice-origin-attempts", "1"));
		assertThat(logs.containing("SECRET")).isEmpty();
	}

	@ServerTest
	void anEntryWithoutDataIsNullOnlyForAParameterThatAllowsIt(TestServer server) {
		Tombstones listener = new Tombstones();
		server.app(listener).start();
		server.add("prices", "payload", "", "sluice-key", "a");
		server.add("prices", "payload", "null", "sluice-key", "b");
		server.add("prices", "sluice-key", "c");
		server.add("prices", "payload", "{\"cents\":5}", "sluice-key", "d");
		assertThat(listener.seen(16)).containsExactlyInAnyOrder("a null", "b null", "c null", "d Price[cents=5]",
				"Optional.empty", "Optional.empty", "Optional.empty", "Optional[Price[cents=5]]", "batch null",
				"batch null", "batch null", "batch Price[cents=5]", "no text", "text null", "no text",
				"text {\"cents\":5}");
		assertThat(Recorder.deadLetters(server, "prices", "strict", 3).get(0).get("sluice-cause"))
			.contains("it is empty", "@Payload(required = false)");
	}

	record Order(String customer, String sku, int qty) {
	}

	record Price(long cents) {
	}

	static class Billing extends Recorder {

		@StreamListener(stream = "orders", group = "billing")
		void bill(Order order, @Header UUID trace) {
			note(List.of(order, trace));
		}

	}

	static class Tombstones extends Recorder {

		@StreamListener(stream = "prices", group = "cache")
		void update(@Payload(required = false) Price price, @Header(StreamHeaders.KEY) String sku) {
			note(sku + " " + price);
		}

		@StreamListener(stream = "prices", group = "optional")
		void optional(Optional<Price> price) {
			note(price.toString());
		}

		@StreamListener(stream = "prices", group = "batch")
		void batch(@Payload(required = false) List<Price> prices) {
			prices.forEach((price) -> note("batch " + price));
		}

		@StreamListener(stream = "prices", group = "text")
		void text(@Payload(required = false) String text) {
			note((text != null) ? "text " + text : "no text");
		}

		@StreamListener(stream = "prices", group = "strict")
		void strict(Price price) {
		}

	}

	static class Binary extends Recorder {

		@StreamListener(stream = "mixed", group = "g")
		void on(Timestamp time) {
			note(time);
		}

		@StreamListener(stream = "mixed", group = "g")
		void on(Reading reading) {
			note(reading);
		}

		@StreamListener(stream = "mixed", group = "g")
		void on(Order order) {
			note(order);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableIntegration
	static class Neighbours {

		@Bean
		SimpleMessageConverter forTheApplicationsChannels() {
			return new SimpleMessageConverter();
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Formats {

		@Bean
		MessageConverter protobuf() {
			return new ProtobufMessageConverter();
		}

		@Bean
		MessageConverter avro() {
			return new AvroConverter();
		}

	}

	static class AvroConverter extends AbstractMessageConverter {

		AvroConverter() {
			super(MimeType.valueOf("application/avro"));
		}

		@Override
		protected boolean supports(Class<?> type) {
			return SpecificRecord.class.isAssignableFrom(type);
		}

		@Override
		protected Object convertToInternal(Object payload, MessageHeaders headers, Object hint) {
			SpecificData model = SpecificData.getForClass(payload.getClass());
			try {
				return new BinaryMessageEncoder<>(model, model.getSchema(payload.getClass())).encode(payload).array();
			}
			catch (IOException ex) {
				throw new MessageConversionException("Cannot write Avro", ex);
			}
		}

		@Override
		protected Object convertFromInternal(Message<?> message, Class<?> type, Object hint) {
			SpecificData model = SpecificData.getForClass(type);
			try {
				return new BinaryMessageDecoder<>(model, model.getSchema(type)).decode((byte[]) message.getPayload());
			}
			catch (IOException | AvroRuntimeException ex) {
				throw new MessageConversionException("Cannot read Avro", ex);
			}
		}

	}

}
