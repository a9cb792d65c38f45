package dev.sluice;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/** A place in a stream from which a group reads on. */
public final class StreamPosition {

	private static final StreamPosition EARLIEST = new StreamPosition(EntryId.MIN);

	private static final StreamPosition LATEST = new StreamPosition(null);

	private static final Pattern ENTRY_ID = Pattern.compile("\\d+(-\\d+)?");

	/**
	 * ISO 8601, with the offset as {@code Z}, {@code +01}, {@code +0100} or
	 * {@code +01:00}.
	 */
	private static final DateTimeFormatter INSTANT = new DateTimeFormatterBuilder()
		.append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
		.parseLenient()
		.appendOffset("+HH", "Z")
		.toFormatter(Locale.ROOT)
		.withResolverStyle(ResolverStyle.STRICT);

	private final @Nullable EntryId after;

	private StreamPosition(@Nullable EntryId after) {
		this.after = after;
	}

	/** Before the oldest entry that the stream still has. */
	public static StreamPosition earliest() {
		return EARLIEST;
	}

	/** After the newest entry: only what is sent from now on. */
	public static StreamPosition latest() {
		return LATEST;
	}

	/** After this entry, which itself is not read. */
	public static StreamPosition after(EntryId id) {
		return new StreamPosition(id);
	}

	/**
	 * Before the first entry that was appended at or after this instant, by the server's
	 * clock.
	 */
	public static StreamPosition at(Instant instant) {
		long millis = instant.toEpochMilli();
		return (millis > 0) ? after(EntryId.of(millis - 1, -1)) : EARLIEST;
	}

	/**
	 * Parses {@code earliest}, {@code latest}, an entry ID to read after, or an instant
	 * with its offset such as {@code 2026-03-01T08:00:00Z}. Letter case does not matter.
	 * @throws IllegalArgumentException if the text is none of these
	 */
	public static StreamPosition of(String text) {
		String value = text.strip().toUpperCase(Locale.ROOT);
		if (value.equals("EARLIEST")) {
			return EARLIEST;
		}
		if (value.equals("LATEST")) {
			return LATEST;
		}
		if (ENTRY_ID.matcher(value).matches()) {
			return after(EntryId.of(value));
		}
		try {
			return at(OffsetDateTime.parse(value.replace(' ', 'T'), INSTANT).toInstant());
		}
		catch (DateTimeParseException ex) {
			throw new IllegalArgumentException(
					"'" + text + "' is not a stream position: use earliest, latest, an entry ID "
							+ "such as 1700000000000-0, or an instant with its offset such as 2026-03-01T08:00:00Z",
					ex);
		}
	}

	/**
	 * Returns the ID after which reading starts, or {@code null} for {@link #latest()}.
	 */
	public @Nullable EntryId afterId() {
		return this.after;
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof StreamPosition that && Objects.equals(this.after, that.after);
	}

	@Override
	public int hashCode() {
		return Objects.hashCode(this.after);
	}

	@Override
	public String toString() {
		if (this.after == null) {
			return "latest";
		}
		return this.after.equals(EntryId.MIN) ? "earliest" : this.after.toString();
	}

}
