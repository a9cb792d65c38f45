package dev.sluice;

import java.util.List;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class StreamPositionTests {

	@ParameterizedTest
	@CsvSource({ "Earliest, earliest", "' LATEST ', latest", "0, earliest", "17-3, 17-3",
			"1970-01-01T01:30:01+0130, 999-18446744073709551615", "18446744073709551615-1, 18446744073709551615-1",
			"1970-01-01T00:00:01Z, 999-18446744073709551615", "1970-01-01 01:00:01+01:00, 999-18446744073709551615",
			"1970-01-01t00:00:01z, 999-18446744073709551615" })
	void positionsAreReadAsPeopleWriteThem(String text, String expected) {
		assertThat(StreamPosition.of(text)).hasToString(expected);
	}

	@ParameterizedTest
	@ValueSource(strings = { "yesterday", "2026-02-30T08:00:00Z", "2026-03-01", "2026-03-01T08:00:00", "01/02/2026",
			"18446744073709551616-0" })
	void whatIsAmbiguousIsRefusedByName(String text) {
		assertThatIllegalArgumentException().isThrownBy(() -> StreamPosition.of(text)).withMessageContaining(text);
	}

	@Test
	void entryIdsAreComparedUnsigned() {
		assertThat(List.of(EntryId.MIN, EntryId.of("1-18446744073709551615"), EntryId.of("2"),
				EntryId.of("9223372036854775808-0"), EntryId.MAX))
			.isSorted();
	}

}
