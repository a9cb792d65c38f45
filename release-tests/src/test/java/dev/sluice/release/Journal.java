package dev.sluice.release;

import java.util.List;
import java.util.stream.IntStream;

import org.springframework.jdbc.core.JdbcTemplate;

/** What the instances have handled, in that order. An item is named {@code key/n}. */
final class Journal {

	/** The application's samples, as its listeners must see them. */
	static final List<String> SAMPLES = List.of("Paid[amount=12.50, at=2020-03-01T12:00:00.123456Z]",
			"Refunded[cents=9223372036854775807, after=PT1H30M]", "Form[shape=record]", "Form[shape=map]",
			"Form[shape=text]", "Form[shape=bytes]", "Zoë", "{\"amount\":1,\"at\":\"2020-03-01T12:00:00.123456Z\"}",
			"Reading[type=heat, value=21.5, day=2020-03-01, sensors=[1, 2]]");

	private final JdbcTemplate jdbc;

	Journal(JdbcTemplate jdbc) {
		this.jdbc = jdbc;
		jdbc.execute("""
				CREATE TABLE handled (
					id serial, instance text, listener text, sender text, what text, attempt int)""");
	}

	/** Names the first items of a key. */
	static List<String> items(String key, int count) {
		return IntStream.rangeClosed(1, count).mapToObj((n) -> key + "/" + n).toList();
	}

	/** Every success of a listener with a key, repeats included. */
	List<String> calls(String listener, String key) {
		return query("SELECT what FROM handled WHERE listener = ? AND what LIKE ? ORDER BY id", listener, key + "/%");
	}

	/** The same without the repeats, which delivery at least once allows. */
	List<String> handled(String listener, String key) {
		return calls(listener, key).stream().distinct().toList();
	}

	/** The first success with an item, such as "today, attempt 2". */
	String firstCall(String listener, String item) {
		return String.join("", query("""
				SELECT instance || ', attempt ' || attempt FROM handled
				WHERE listener = ? AND what = ? ORDER BY id LIMIT 1""", listener, item));
	}

	/** Who has sent to whom, such as "release to today". */
	List<String> routes(String listener) {
		return query("SELECT DISTINCT sender || ' to ' || instance FROM handled WHERE listener = ?", listener);
	}

	List<String> samples(Instance reader, String edition) {
		return query("SELECT DISTINCT what FROM handled WHERE listener = 'samples' AND instance = ? AND sender = ?",
				reader.name(), edition);
	}

	private List<String> query(String sql, Object... arguments) {
		return this.jdbc.queryForList(sql, String.class, arguments);
	}

}
