package dev.sluice;

import java.time.Duration;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

class SendOptionsTests {

	@Test
	void eachOptionOutlastsTheOthersAndLeavesTheDefaultsAlone() {
		SendOptions options = SendOptions.defaults()
			.withHeader("b", "1")
			.withTimeout(Duration.ofSeconds(1))
			.withAfterCommit(true)
			.withCreateStream(false)
			.withType("order.paid")
			.withIdempotencyKey("e-1")
			.withKey("4711")
			.withHeader("a", "2");
		assertThat(options)
			.extracting(SendOptions::timeout, SendOptions::afterCommit, SendOptions::createStream, SendOptions::type,
					SendOptions::idempotencyKey, SendOptions::key)
			.containsExactly(Duration.ofSeconds(1), true, false, "order.paid", "e-1", "4711");
		assertThat(options.headers()).containsExactly(entry("b", "1"), entry("a", "2"));
		assertThat(SendOptions.defaults().headers()).isEmpty();
	}

	@Test
	void anExplicitIdAndAnIdempotencyKeyExcludeEachOther() {
		assertThatIllegalArgumentException()
			.isThrownBy(() -> SendOptions.defaults().withId(EntryId.of("1-1")).withIdempotencyKey("e-1"))
			.withMessageContaining("explicit ID");
		assertThatIllegalArgumentException()
			.isThrownBy(() -> SendOptions.defaults().withIdempotencyKey("e-1").withId(EntryId.of("1-1")));
	}

	@Test
	void valuesThatCannotBeMeantAreRefused() {
		SendOptions options = SendOptions.defaults();
		assertThatIllegalArgumentException().isThrownBy(() -> options.withKey(""));
		assertThatIllegalArgumentException().isThrownBy(() -> options.withIdempotencyKey(null));
		assertThatIllegalArgumentException().isThrownBy(() -> options.withId(EntryId.MIN));
		assertThatIllegalArgumentException().isThrownBy(() -> options.withTimeout(Duration.ZERO));
		assertThatIllegalArgumentException().isThrownBy(() -> options.withHeader("tenant", null))
			.withMessageContaining("tenant");
	}

}
