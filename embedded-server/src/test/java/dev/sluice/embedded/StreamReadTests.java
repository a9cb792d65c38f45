package dev.sluice.embedded;

import java.util.List;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class StreamReadTests extends ServerTestSupport {

	@BeforeEach
	void addTwoStreams() {
		for (String key : List.of("a", "b")) {
			this.client.call("XGROUP CREATE " + key + " g 0 MKSTREAM");
			List.of("1-0", "2-0").forEach((id) -> this.client.call("XADD " + key + " " + id + " f v"));
		}
	}

	@Test
	void maxCountIsOneTotalAndWhatItLeavesOutStaysUndelivered() {
		assertThat(this.client.call("XREADGROUP GROUP g c COUNT 2 MAXCOUNT 3 STREAMS a b > >"))
			.isEqualTo("[[a, [[1-0, [f, v]], [2-0, [f, v]]]], [b, [[1-0, [f, v]]]]]");
		assertThat(this.client.call("XPENDING b g")).startsWith("[:1,");
		assertThat(this.client.call("XREADGROUP GROUP g c STREAMS a b > >")).isEqualTo("[[b, [[2-0, [f, v]]]]]");
	}

	@Test
	void maxSizeIsSoftAndCountsTheFraming() {
		int firstEntry = "*2\r\n$1\r\na\r\n*2\r\n$3\r\n1-0\r\n*2\r\n$1\r\nf\r\n$1\r\nv\r\n".length();
		String one = "[[a, [[1-0, [f, v]]]]]";
		assertThat(this.client.call("XREAD MAXSIZE 1 STREAMS a b 0 0")).isEqualTo(one);
		assertThat(this.client.call("XREAD MAXSIZE " + firstEntry + " STREAMS a b 0 0")).isEqualTo(one);
		assertThat(this.client.call("XREAD MAXSIZE " + (firstEntry + 1) + " STREAMS a b 0 0"))
			.isEqualTo("[[a, [[1-0, [f, v]], [2-0, [f, v]]]]]");
	}

	@Test
	void theCapsApplyToHistoryAndToClaimedEntries() {
		this.client.call("XREADGROUP GROUP g c STREAMS a b > >");
		assertThat(this.client.call("XREADGROUP GROUP g c MAXCOUNT 1 STREAMS a b 0 0"))
			.isEqualTo("[[a, [[1-0, [f, v]]]]]");
		this.client.call("XREADGROUP GROUP g d MAXSIZE 1 CLAIM 0 STREAMS b >");
		assertThat(this.client.call("XPENDING b g")).endsWith("[[c, 1], [d, 1]]]");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			MAXCOUNT 0         | MAXCOUNT must be a positive integer
			MAXSIZE -1         | MAXSIZE must be a positive integer
			MAXCOUNT 1 COUNT 2 | MAXCOUNT must be greater than or equal to COUNT
			MAXSIZE big        | value is not an integer or out of range
			""")
	void aBadCapIsRefusedBeforeTheGroupIsLookedUp(String options, String error) {
		assertThat(this.client.call("XREADGROUP GROUP none c " + options + " STREAMS none >"))
			.isEqualTo("-ERR " + error);
	}

	@Test
	void blockedConsumersAreServedInTheOrderInWhichTheyCame() {
		this.client.call("XGROUP SETID a g $");
		try (TestClient first = blockedOn("XREADGROUP GROUP g z COUNT 1 BLOCK 0 STREAMS a >");
				TestClient second = blockedOn("XREADGROUP GROUP g y COUNT 1 BLOCK 0 STREAMS a >");
				TestClient third = blockedOn("XREADGROUP GROUP g x COUNT 1 BLOCK 0 STREAMS a >")) {
			List.of("3-0", "4-0", "5-0").forEach((id) -> this.client.call("XADD a " + id + " f v"));
			assertThat(first.read().toString()).contains("3-0");
			assertThat(second.read().toString()).contains("4-0");
			assertThat(third.read().toString()).contains("5-0");
		}
	}

	@Test
	void requestsBehindABlockedReadWaitForIt() {
		try (TestClient reader = blockedOn("XREAD BLOCK 0 STREAMS a $")) {
			reader.send("XLEN a");
			this.client.call("XADD a 3-0 f v");
			assertThat(reader.read()).hasToString("[[a, [[3-0, [f, v]]]]]");
			assertThat(reader.read()).hasToString(":3");
		}
	}

	@Test
	void aConsumerThatHangsUpWhileBlockedIsGivenNothing() {
		this.client.call("XGROUP SETID a g $");
		blockedOn("XREADGROUP GROUP g c BLOCK 0 STREAMS a >").close();
		eventually().until(() -> info("blocked_clients") == 0);
		this.client.call("XADD a 3-0 f v");
		assertThat(this.client.call("XPENDING a g")).startsWith("[:0,");
	}

	@Test
	void aBlockedClaimWakesForAnEntryThatWasDeliveredAfterItBlocked() {
		this.client.call("XGROUP SETID a g $");
		try (TestClient claimer = blockedOn("XREADGROUP GROUP g d BLOCK 0 CLAIM 50 STREAMS a >")) {
			eval("redis.call('XADD', 'a', '3-0', 'f', 'v') redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'a', '>')");
			Resp entry = claimer.read().get(0).get(1).get(0);
			assertThat(entry.get(0)).hasToString("3-0");
			assertThat(Long.parseLong(entry.get(2).text())).isGreaterThanOrEqualTo(50);
		}
	}

}
