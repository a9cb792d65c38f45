package dev.sluice.listener.internal;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamType;
import org.junit.jupiter.api.Test;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

import static dev.sluice.listener.internal.Wire.fields;
import static dev.sluice.listener.internal.Wire.flat;
import static dev.sluice.listener.internal.Wire.sent;
import static org.assertj.core.api.Assertions.assertThat;

class SubtypeTests {

	/** Of a subclass that only its producer has. */
	private static final String[] DRONE = { "payload", "{\"id\":\"a\",\"hours\":1,\"pad\":{\"x\":1.10}}", "type",
			"Drone", "sluice-supertypes", "{\"Express\":1,\"parcel\":1}" };

	private final Wire wire = new Wire();

	private final Listeners bean = new Listeners();

	@Test
	void theProducerListsSupertypesNearestFirstAndOnlyWhereThereAreAny() {
		assertThat(fields(sent(new Overnight()))).containsEntry("type", "Overnight")
			.containsEntry("sluice-supertypes", "{\"Express\":1,\"parcel\":1,\"Shippable\":1}");
		assertThat(fields(flat(new Express()))).containsEntry("sluice-supertypes", "{\"parcel\":1,\"Shippable\":1}");
		assertThat(fields(sent(new Letter("a")))).containsOnlyKeys("payload", "type");
	}

	@Test
	void aSubclassThatTheConsumerHasArrivesWholeWithOrWithoutTheList() {
		for (String method : List.of("parcel", "shippable", "listed")) {
			for (String[] entry : List.of(sent(new Express()), flat(new Express()),
					new String[] { "payload", "{\"id\":\"a\",\"hours\":24}", "type", "Express" })) {
				assertThat(deliver(method, entry)).usingRecursiveComparison()
					.withStrictTypeChecking()
					.isEqualTo(new Express());
			}
		}
	}

	@Test
	void theMethodOfTheNearestSupertypeTakesIt() {
		assertThat(deliver("nearest", sent(new Parcel()))).isEqualTo("parcel Parcel");
		assertThat(deliver("nearest", sent(new Overnight()))).isEqualTo("express Overnight");
		assertThat(deliver("nearest", DRONE)).isEqualTo("express Express");
		assertThat(deliver("express", sent(new Parcel()))).asString().contains("reject", "'parcel'", "Express");
		assertThat(deliver("untypedListed", DRONE)).isInstanceOf(Map.class);
	}

	@Test
	void aSubclassThatTheConsumerLacksIsReadAsItsSupertypeAndIsSentOnWhole() {
		Message<?> message = (Message<?>) deliver("message", DRONE);

		assertThat(message.getPayload()).isExactlyInstanceOf(Express.class).hasFieldOrPropertyWithValue("hours", 1);
		assertThat(message.getHeaders()).containsEntry(StreamHeaders.TYPE, "Drone");
		((Parcel) message.getPayload()).id = "b";
		Map<String, String> forwarded = fields(sent(message));
		assertThat(forwarded).containsEntry("type", "Drone").containsEntry("sluice-supertypes", DRONE[5]);
		assertThat(forwarded.get("payload")).contains("\"id\":\"b\"", "\"hours\":1", "\"pad\":{\"x\":1.10}");
	}

	@Test
	void anAbstractParameterRefusesASubtypeThatItHasNoClassFor() {
		assertThat(deliver("shippable", "payload", "{\"id\":\"a\"}", "type", "Crate", "sluice-supertypes",
				"{\"Shippable\":1}"))
			.asString()
			.contains("fail", "'Crate'", "Shippable");
	}

	@Test
	void aMalformedListOfSupertypesIsRefusedByItsField() {
		for (String list : List.of("parcel", "[\"parcel\"]", "{\"parcel\":\"x\"}", "", " ".repeat(70_000) + "{}")) {
			assertThat(deliver("parcel", "payload", "{\"id\":\"a\"}", "type", "Crate", "sluice-supertypes", list))
				.asString()
				.contains("fail", "'sluice-supertypes'");
		}
	}

	@Test
	void aClassNameInAnEntryChoosesNothing() {
		assertThat(deliver("parcel", "payload", "{\"id\":\"a\"}", "type", Express.class.getName())).asString()
			.startsWith("reject");
	}

	@Test
	void aProxyOrAnAnonymousSubclassIsSentAsItsUserClass() {
		ProxyFactory spring = new ProxyFactory(new Express());
		spring.setProxyTargetClass(true);

		assertThat(sent(spring.getProxy())).isEqualTo(sent(new Express()));
		assertThat(flat(MessageBuilder.withPayload(spring.getProxy()).build())).isEqualTo(flat(new Express()));
		assertThat(sent(List.of(spring.getProxy()))).isEqualTo(sent(List.of(new Express())));
		assertThat(sent(new ProxyFactory(new Parcel()).getProxy())).isEqualTo(sent(new Parcel()));
		assertThat(sent(new Parcel$HibernateProxy$x1())).isEqualTo(sent(new Parcel()));
		assertThat(sent(new Parcel() {
		})).isEqualTo(sent(new Parcel()));
		assertThat(sent(Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Summary.class },
				(proxy, method, arguments) -> "a")))
			.containsExactly("payload", "{\"id\":\"a\"}", "type", "Summary");
	}

	@Test
	void aProxyThatTheFirstReleaseNamedByItsGeneratedClassReachesItsMethod() {
		assertThat(deliver("nearest", "payload", "{\"id\":\"a\"}", "type", "Parcel$HibernateProxy$Zq3"))
			.isEqualTo("parcel Parcel");
		assertThat(deliver("nearest", "payload", "{\"id\":\"a\"}", "type", "Shop$Overnight$HibernateProxy"))
			.isEqualTo("express Overnight");
	}

	private Object deliver(String method, String... entry) {
		return this.wire.deliver(this.bean, method, entry);
	}

	interface Shippable {

	}

	@StreamType("parcel")
	static class Parcel implements Shippable {

		public String id = "a";

	}

	static class Express extends Parcel {

		public int hours = 24;

	}

	static class Overnight extends Express {

	}

	static class Parcel$HibernateProxy$x1 extends Parcel {

		public String getHibernateLazyInitializer() {
			return "machinery";
		}

	}

	record Letter(String id) implements Cloneable {
	}

	public interface Summary {

		String getId();

	}

	static class Listeners extends Wire.Noting {

		@StreamListener(stream = "s", group = "g")
		void nearest(Parcel value) {
			this.noted = "parcel " + value.getClass().getSimpleName();
		}

		@StreamListener(stream = "s", group = "g")
		void nearest(Express value) {
			this.noted = "express " + value.getClass().getSimpleName();
		}

		@StreamListener(stream = "s", group = "g")
		void parcel(Parcel value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void express(Express value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void shippable(Shippable value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g", types = "parcel")
		void listed(Parcel value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g", types = "parcel")
		void untypedListed(Map<String, Object> value) {
			this.noted = value;
		}

		@StreamListener(stream = "s", group = "g")
		void message(Message<Express> value) {
			this.noted = value;
		}

	}

}
