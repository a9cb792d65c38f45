package dev.sluice;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import org.junit.jupiter.api.Test;

import org.springframework.util.SerializationUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class PendingEntryIdTests {

	@Test
	void aPendingIdCanOnlyBePrintedUntilItHasItsValue() {
		CompletableFuture<EntryId> value = new CompletableFuture<>();
		EntryId id = EntryId.pending(value);
		assertThat(id).hasToString("pending");
		assertThatIllegalStateException().isThrownBy(id::hashCode);
		assertThatIllegalStateException().isThrownBy(() -> EntryId.MIN.equals(id));
		assertThatIllegalStateException().isThrownBy(() -> EntryId.MIN.compareTo(id));
		assertThatIllegalStateException().isThrownBy(() -> SerializationUtils.clone(id));
		value.complete(EntryId.of(5, 1));
		assertThat(List.of(id, SerializationUtils.clone(id)))
			.allSatisfy((known) -> assertThat(known).isEqualTo(EntryId.of(5, 1))
				.hasSameHashCodeAs(EntryId.of(5, 1))
				.hasToString("5-1"));
	}

}
