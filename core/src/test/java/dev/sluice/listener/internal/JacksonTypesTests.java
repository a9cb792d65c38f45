package dev.sluice.listener.internal;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import org.junit.jupiter.api.Test;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.annotation.ReflectiveRuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

import static dev.sluice.listener.internal.Wire.fields;
import static dev.sluice.listener.internal.Wire.flat;
import static dev.sluice.listener.internal.Wire.sent;
import static org.assertj.core.api.Assertions.assertThat;

class JacksonTypesTests {

	private static final Card CARD = new Card("1");

	private static final String CARD_JSON = "{\"kind\":\"card\",\"last4\":\"1\"}";

	private static final Split SPLIT = new Split(List.of(CARD, new Cash(2)));

	private final Wire wire = new Wire();

	private final Listeners bean = new Listeners();

	@Test
	void jacksonsNameChoosesTheSubtypeInThePayloadOrAsTheTypeName() {
		for (String method : List.of("payment", "each", "cards")) {
			for (String[] entry : List.of(new String[] { "payload", CARD_JSON }, sent(CARD_JSON), sent(CARD),
					flat(CARD), new String[] { "kind", "card", "last4", "1" },
					new String[] { "payload", "{\"last4\":\"1\",\"kind\":\"credit\"}" },
					new String[] { "payload", "{\"last4\":\"1\"}", "type", "card" })) {
				assertThat(deliver(method, entry)).as("%s %s", method, List.of(entry)).isEqualTo(CARD);
			}
		}
		assertThat(deliver("each", "payload", "{\"kind\":\"cash\",\"cents\":2}")).isEqualTo(new Cash(2));
		assertThat(deliver("payment", flat(SPLIT))).isEqualTo(SPLIT);
		assertThat(deliver("shape", "payload", "{\"dot\":{\"x\":1}}")).isEqualTo(new Dot(1));
	}

	@Test
	void anIdThatIsUnknownUnwantedOrAtOddsWithTheNameBindsNothing() {
		assertThat(deliver("payment", "payload", "{\"kind\":\"gift\",\"last4\":\"1\"}")).asString().startsWith("fail");
		assertThat(deliver("payment", "payload", CARD_JSON, "type", "Cash")).asString().startsWith("fail");
		assertThat(deliver("each", "payload", "{\"kind\":\"gift\"}")).asString().contains("reject", "'gift'");
		assertThat(deliver("cards", "payload", "{\"kind\":\"cash\",\"cents\":2}")).isEqualTo("skip");
	}

	@Test
	void typeIdsSurviveInsideCollectionsAndWrappers() {
		List<Payment> payments = List.of(CARD, new Cash(2), SPLIT);

		assertThat(deliver("list", sent(payments))).isEqualTo(payments);
		assertThat(deliver("list", sent(payments.toArray()))).isEqualTo(payments);
		for (boolean flat : List.of(false, true)) {
			assertThat(deliver("wrapped", sent(new Envelope<>(payments), SendOptions.defaults(), flat)))
				.isEqualTo(new Envelope<>(payments));
			assertThat(deliver("byName", sent(Map.of("a", CARD), SendOptions.defaults(), flat)))
				.isEqualTo(Map.of("a", CARD));
		}
		assertThat(sent(Optional.of(CARD))[1]).isEqualTo(CARD_JSON);
		assertThat(sent(MessageBuilder.withPayload(List.of(CARD)).build())[1]).isEqualTo("[" + CARD_JSON + "]");
	}

	@Test
	void anIdIsWrittenOnceAndNotWhereTheApplicationTurnedItOff() {
		assertThat(sent(CARD)[1]).isEqualTo(CARD_JSON);
		assertThat(sent(new Split(List.of(CARD)))[1]).isEqualTo("{\"kind\":\"split\",\"parts\":[" + CARD_JSON + "]}");
		assertThat(sent(new Bare(CARD))[1]).isEqualTo("{\"card\":{\"last4\":\"1\"}}");
	}

	@Test
	void genericArgumentsSurviveFromABaseClassAndIntoSealedSubtypes() {
		Lines lines = new Lines();
		Line line = new Line(1);

		assertThat(this.wire.deliver(lines, "one", "payload", "{\"value\":{\"qty\":1}}"))
			.isEqualTo(new Envelope<>(line));
		assertThat(this.wire.deliver(lines, "one", flat(new Envelope<>(line)))).isEqualTo(new Envelope<>(line));
		assertThat(this.wire.deliver(lines, "batch", sent(new Envelope<>(line))))
			.isEqualTo(List.of(new Envelope<>(line)));
		assertThat(((Message<?>) this.wire.deliver(lines, "deep", sent(new Envelope<>(Map.of("a", List.of(line))))))
			.getPayload()).isEqualTo(new Envelope<>(Map.of("a", List.of(line))));
		assertThat((Line[]) this.wire.deliver(lines, "array", sent(List.of(line)))).containsExactly(line);
		assertThat(this.wire.deliver(lines, "result", sent(new Ok<>(line)))).isEqualTo(new Ok<>(line));
		assertThat(this.wire.deliver(lines, "result", sent(new Failed<>("x")))).isEqualTo(new Failed<>("x"));
	}

	@Test
	void aMessageThatIsSentOnKeepsItsTypeUnlessItsPayloadOrItsHeaderWasReplaced() {
		String supertypes = "{\"order.changed\":1}";
		Message<?> message = (Message<?>) deliver("added", "payload", "{\"qty\":1}", "type", "line.added",
				"sluice-supertypes", supertypes);
		Map<String, String> same = Map.of("payload", "{\"qty\":1}", "type", "line.added", "sluice-supertypes",
				supertypes);

		assertThat(fields(sent(message))).isEqualTo(same);
		assertThat(fields(sent(MessageBuilder.createMessage(new Line(1), message.getHeaders())))).isEqualTo(same);
		assertThat(fields(flat(message))).containsEntry("sluice-type", "line.added");
		assertThat(fields(sent(MessageBuilder.createMessage(new Envelope<>(1), message.getHeaders()))))
			.isEqualTo(Map.of("payload", "{\"value\":1}", "type", "Envelope"));
		assertThat(fields(sent(MessageBuilder.fromMessage(message).setHeader(StreamHeaders.TYPE, "line.seen").build())))
			.isEqualTo(Map.of("payload", "{\"qty\":1}", "type", "line.seen"));
		assertThat(fields(sent(deliver("anyLine", sent(Map.of("qty", 1)))))).containsEntry("type", "Line");
	}

	@Test
	void anOpenTypeHasTheSubtypesThatJacksonKnowsAlsoInANativeImage() {
		RuntimeHints hints = new RuntimeHints();
		new ReflectiveRuntimeHintsRegistrar().registerRuntimeHints(hints, Listeners.class);

		assertThat(deliver("open", "payload", "{\"@type\":\"memo\",\"text\":\"a\"}")).isEqualTo(new Memo("a"));
		assertThat(deliver("open", sent(new Memo("a")))).isEqualTo(new Memo("a"));
		assertThat(RuntimeHintsPredicates.reflection().onMethodInvocation(Memo.class, "text")).accepts(hints);
	}

	private Object deliver(String method, String... entry) {
		return this.wire.deliver(this.bean, method, entry);
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
	@JsonSubTypes({ @JsonSubTypes.Type(value = Card.class, names = { "card", "credit" }),
			@JsonSubTypes.Type(Cash.class), @JsonSubTypes.Type(value = Split.class, name = "split") })
	sealed interface Payment {

	}

	@JsonTypeName("card")
	record Card(String last4) implements Payment {
	}

	@JsonTypeName("cash")
	record Cash(int cents) implements Payment {
	}

	record Split(List<Payment> parts) implements Payment {
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
	sealed interface Shape {

	}

	@JsonTypeName("dot")
	record Dot(int x) implements Shape {
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
	@JsonSubTypes(@JsonSubTypes.Type(value = Memo.class, name = "memo"))
	interface Note {

	}

	record Memo(String text) implements Note {
	}

	record Bare(@JsonTypeInfo(use = JsonTypeInfo.Id.NONE) Card card) {
	}

	record Envelope<T>(T value) {
	}

	record Line(int qty) {
	}

	sealed interface Result<T> {

	}

	record Ok<T>(T value) implements Result<T> {
	}

	record Failed<T>(String why) implements Result<T> {
	}

	abstract static class Base<T> extends Wire.Noting {

		@StreamListener(stream = "s", group = "g")
		void one(Envelope<T> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void batch(List<Envelope<T>> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void deep(Message<Envelope<Map<String, List<? extends T>>>> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void array(T[] value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void result(Result<T> value) {
			this.noted = value;
		}

	}

	abstract static class Middle<U> extends Base<U> {

	}

	static class Lines extends Middle<Line> {

	}

	static class Listeners extends Wire.Noting {

		@StreamListener(stream = "s", group = "g")
		void payment(Payment value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void each(Card value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void each(Cash value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g", types = "card")
		void cards(Payment value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void open(Note value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void shape(Shape value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g", listPayload = true)
		void list(List<Payment> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void wrapped(Envelope<List<Payment>> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void byName(Map<String, Payment> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g", types = "line.added")
		void added(Message<Line> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void anyLine(Message<Line> value) {
			this.noted = value;
		}

	}

}
