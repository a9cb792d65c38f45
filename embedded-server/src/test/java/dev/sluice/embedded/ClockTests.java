package dev.sluice.embedded;

import java.time.Duration;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class ClockTests extends ServerTestSupport {

	@Test
	void timeAndNewIdsFollowTheAdvancedClock() {
		long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
		this.server.advanceTime(Duration.ofDays(1));
		assertThat(Long.parseLong(this.client.call("XADD s * f v").split("-", -1)[0])).isGreaterThanOrEqualTo(tomorrow);
		assertThat(
				Long.parseLong(eval("local t = redis.call('TIME') return '' .. t[1] * 1000 + math.floor(t[2] / 1000)")))
			.isGreaterThanOrEqualTo(tomorrow);
	}

	@Test
	void keysExpireWhenTheClockPassesTheirTime() {
		this.client.call("SET k v EX 3600");
		this.server.advanceTime(Duration.ofMinutes(30));
		assertThat(this.client.call("GET k")).isEqualTo("v");
		this.server.advanceTime(Duration.ofMinutes(31));
		assertThat(this.client.call("GET k")).isEqualTo("nil$");
		assertThat(info("used_memory")).isZero();
	}

	@Test
	void aBlockedClaimWakesWhenTheClockMakesAnEntryIdle() {
		this.client.call("XGROUP CREATE s g 0 MKSTREAM");
		this.client.call("XADD s 1-1 f v");
		this.client.call("XREADGROUP GROUP g first STREAMS s >");
		try (TestClient second = blockedOn("XREADGROUP GROUP g second BLOCK 0 CLAIM 300000 STREAMS s >")) {
			this.server.advanceTime(Duration.ofMinutes(5));
			assertThat(second.read().toString()).matches("\\[\\[s, \\[\\[1-1, \\[f, v], :3\\d{5}, :1]]]]");
		}
	}

	@Test
	void aBlockedReadTimesOutWhenTheClockPassesItsDeadline() {
		try (TestClient reader = blockedOn("XREAD BLOCK 3600000 STREAMS s $")) {
			this.server.advanceTime(Duration.ofHours(2));
			assertThat(reader.read()).hasToString("nil*");
		}
	}

	@Test
	void anIdempotencyKeyIsForgottenAfterItsDuration() {
		String first = this.client.call("XADD s IDMP producer key * f v");
		assertThat(this.client.call("XADD s IDMP producer key * f v")).isEqualTo(first);
		this.server.advanceTime(Duration.ofSeconds(101));
		assertThat(this.client.call("XADD s IDMP producer key * f v")).isNotEqualTo(first);
		assertThat(this.client.call("XLEN s")).isEqualTo(":2");
	}

	@Test
	void theRecordsOfProducersThatHaveGoneQuietAreFreed() {
		eval("for i = 1, 500 do redis.call('XADD', 's', 'IDMP', 'old' .. i, 'key', 'MAXLEN', 0, '*', 'f', 'v') end");
		long before = info("used_memory");
		this.server.advanceTime(Duration.ofSeconds(101));
		eval("for i = 1, 500 do redis.call('XADD', 's', 'IDMP', 'new', 'key', 'MAXLEN', 0, '*', 'f', 'v') end");
		assertThat(info("used_memory")).isLessThan(before / 10);
	}

	@Test
	void theClockCannotGoBack() {
		assertThatIllegalArgumentException().isThrownBy(() -> this.server.advanceTime(Duration.ofSeconds(-1)))
			.withMessageContaining("PT-1S");
	}

}
