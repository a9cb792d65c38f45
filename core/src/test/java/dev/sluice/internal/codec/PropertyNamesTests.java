package dev.sluice.internal.codec;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.sluice.internal.codec.json.ExactJson;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.core.ResolvableType;

import static org.assertj.core.api.Assertions.assertThat;

class PropertyNamesTests {

	private static final Order ORDER = new Order("c1", 1);

	private final Codec codec = new Codec();

	@ParameterizedTest
	@ValueSource(strings = { "customer_id", "CustomerId", "customer-id", "CUSTOMER_ID", "customerID" })
	void aNameInAnotherConventionBinds(String name) {
		assertThat(this.codec.read(Order.class, "payload", "{\"" + name + "\":\"c1\",\"qty\":1}")).isEqualTo(ORDER);
		assertThat(this.codec.read(Order.class, "payload", "{\"qty\":1,\"" + name + "\":\"c1\"}")).isEqualTo(ORDER);
		assertThat(this.codec.read(Order.class, name, "c1", "qty", "1")).isEqualTo(ORDER);
		assertThat(this.codec.read(Bean.class, "payload", "{\"" + name + "\":\"c1\"}")).extracting("customerId")
			.isEqualTo("c1");
	}

	@Test
	void nestedNamesBindAndAMapsKeysAndNumbersStayAsTheyAre() {
		Cart expected = new Cart(List.of(ORDER), Map.of("customer_id", 1.5), new BigDecimal("1.50"));
		String orders = "[{\"customer_id\":\"c1\",\"qty\":1}]";
		assertThat(this.codec.read(Cart.class, "payload",
				"{\"orders\":" + orders + ",\"notes\":{\"customer_id\":1.5},\"total_price\":1.50}"))
			.isEqualTo(expected);
		assertThat(this.codec.read(Cart.class, "orders", orders, "total_price", "1.50"))
			.isEqualTo(new Cart(List.of(ORDER), null, expected.totalPrice()));
	}

	@ParameterizedTest
	@ValueSource(strings = { "{\"customer_id\":\"old\",\"customerId\":\"c1\",\"qty\":1}",
			"{\"customerId\":\"c1\",\"qty\":1,\"customer_id\":\"old\"}",
			"{\"customerId\":\"c1\",\"qty\":1,\"_qty\":7}" })
	void theExactSpellingWins(String json) {
		assertThat(this.codec.read(Order.class, "payload", json)).isEqualTo(ORDER);
	}

	@Test
	void aConstructorThatNeedsThePropertyGetsIt() {
		assertThat(this.codec.read(Picky.class, "payload", "{\"customer_id\":\"c1\"}")).isEqualTo(new Picky("c1"));
	}

	@Test
	void withinASubtypeThatJacksonChoosesBothSpellingsAreNamed() {
		assertThat(this.codec.refusal(Paid.class, "payload", "{\"by\":{\"kind\":\"card\",\"last_four\":\"SECRET\"}}"))
			.contains("'last_four'", "'lastFour'")
			.doesNotContain("SECRET");
	}

	@Test
	void anApplicationThatRefusesUnknownNamesRefusesThese() {
		this.codec.mapper = ExactJson
			.copyOf(JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build());
		assertThat(this.codec.refusal(Order.class, "payload", "{\"customer_id\":\"c1\"}")).contains("'customer_id'");
	}

	@Test
	void noObjectOfNullsHidesInAnOptionalOrACollection() {
		Type optional = ResolvableType.forClassWithGenerics(Optional.class, Order.class).getType();
		assertThat(this.codec.refusal(optional, "payload", "{\"other\":2}")).contains("none of ['other']");
		assertThat(this.codec.refusal(optional, "other", "2")).contains("none of ['other']");
		assertThat(this.codec.read(optional, "customerId", "c1", "qty", "1")).isEqualTo(Optional.of(ORDER));
		assertThat(this.codec.refusal(Order[].class, "payload", "[{\"qty\":1},null,{\"other\":2}]"))
			.contains("none of ['other']");
		assertThat(
				this.codec.refusal(ResolvableType.forClassWithGenerics(Map.class, String.class, Order.class).getType(),
						"payload", "{\"a\":{\"qty\":1},\"b\":{\"other\":2}}"))
			.contains("none of ['other']");
	}

	@Test
	void aSubtypeWithoutItsTypeIdIsNoObjectOfNulls() {
		assertThat(this.codec.refusal(Card.class, "payload", "{\"other\":2}")).contains("none of ['other']");
		assertThat(this.codec.refusal(Card.class, "other", "2")).contains("none of ['other']");
		assertThat(this.codec.read(Card.class, "payload", "{\"lastFour\":\"1\"}")).isEqualTo(new Card("1"));
		assertThat(this.codec.read(Card.class, "payload", "{\"kind\":\"card\"}")).isEqualTo(new Card(null));
		assertThat(this.codec.read(Card.class, "kind", "card")).isEqualTo(new Card(null));
	}

	@Test
	void whatIsKnownOfARecursiveTypeDoesNotGrowWithThePathsThatEntriesTake() {
		PayloadShape tree = new PayloadShape(this.codec.mapper, this.codec.mapper.constructType(Branch.class));
		assertThat(tree.child("rest").child("").child("first")).isSameAs(tree.child("first"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "{\"other\":2}", "{}" })
	void aNestedObjectInWhichNothingMatchesIsNoObjectOfZeros(String order) {
		String orders = "[{\"qty\":1}," + order + "]";
		assertThat(this.codec.refusal(Cart.class, "payload", "{\"orders\":" + orders + "}")).contains("'orders[1]'",
				"none of the properties");
		assertThat(this.codec.refusal(Cart.class, "orders", orders)).contains("'orders[1]'");
		assertThat(this.codec.read(Cart.class, "orders", "[{\"customer_id\":\"c1\"}]"))
			.isEqualTo(new Cart(List.of(new Order("c1", 0)), null, null));
		this.codec.mapper = ExactJson
			.copyOf(JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES).build());
		assertThat(this.codec.read(Cart.class, "orders", "[" + order + "]"))
			.isEqualTo(new Cart(List.of(new Order(null, 0)), null, null));
	}

	record Branch(Branch first, List<Branch> rest) {
	}

	record Order(String customerId, int qty) {
	}

	record Cart(List<Order> orders, Map<String, Object> notes, BigDecimal totalPrice) {
	}

	record Picky(String customerId) {

		Picky {
			Objects.requireNonNull(customerId);
		}

	}

	@JsonIgnoreProperties(ignoreUnknown = true)
	static class Bean {

		public String customerId;

	}

	record Paid(Payment by) {
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
	@JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
	interface Payment {

	}

	record Card(String lastFour) implements Payment {
	}

}
