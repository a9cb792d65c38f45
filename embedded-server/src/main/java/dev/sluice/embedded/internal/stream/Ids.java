package dev.sluice.embedded.internal.stream;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.sluice.embedded.internal.data.StreamId;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import org.jspecify.annotations.Nullable;

/** Reads entry IDs from arguments. */
final class Ids {

	private Ids() {
	}

	/** Reads {@code 5-1}, or {@code 5} for {@code 5-0}. */
	static StreamId strict(Call call, int index) {
		return orFail(parse(call.raw(index), 0));
	}

	static List<StreamId> strict(Call call, int from, int to) {
		List<StreamId> ids = new ArrayList<>(to - from);
		for (int i = from; i < to; i++) {
			ids.add(strict(call, i));
		}
		return ids;
	}

	/** Also reads {@code -} and {@code +}. */
	static StreamId lenient(Call call, int index) {
		return lenient(call.raw(index), 0);
	}

	static StreamId rangeStart(Call call, int index) {
		byte[] text = call.raw(index);
		if (!isExclusive(text)) {
			return lenient(text, 0);
		}
		StreamId id = orFail(parse(Arrays.copyOfRange(text, 1, text.length), 0));
		if (id.equals(StreamId.MAX)) {
			throw CommandException.err("invalid start ID for the interval");
		}
		return id.next();
	}

	static StreamId rangeEnd(Call call, int index) {
		byte[] text = call.raw(index);
		if (!isExclusive(text)) {
			return lenient(text, -1);
		}
		StreamId id = orFail(parse(Arrays.copyOfRange(text, 1, text.length), -1));
		if (id.equals(StreamId.MIN)) {
			throw CommandException.err("invalid end ID for the interval");
		}
		return id.previous();
	}

	static @Nullable StreamId parse(byte[] text, long missingSequence) {
		int dash = 0;
		while (dash < text.length && text[dash] != '-') {
			dash++;
		}
		Long millis = (text.length < 128) ? unsigned(text, 0, dash) : null;
		Long sequence = (dash < text.length) ? unsigned(text, dash + 1, text.length) : Long.valueOf(missingSequence);
		return (millis != null && sequence != null) ? new StreamId(millis, sequence) : null;
	}

	static StreamId orFail(@Nullable StreamId id) {
		if (id == null) {
			throw CommandException.err("Invalid stream ID specified as stream command argument");
		}
		return id;
	}

	private static StreamId lenient(byte[] text, long missingSequence) {
		if (text.length == 1 && (text[0] == '-' || text[0] == '+')) {
			return (text[0] == '-') ? StreamId.MIN : StreamId.MAX;
		}
		return orFail(parse(text, missingSequence));
	}

	private static boolean isExclusive(byte[] text) {
		return text.length > 1 && text[0] == '(';
	}

	// Unlike other numbers, these may have leading blanks, a plus and zeros
	private static @Nullable Long unsigned(byte[] text, int from, int to) {
		int at = from;
		while (at < to && text[at] == ' ') {
			at++;
		}
		if (at < to && text[at] == '+') {
			at++;
		}
		if (at == to) {
			return null;
		}
		long value = 0;
		for (; at < to; at++) {
			int digit = text[at] - '0';
			if (digit < 0 || digit > 9 || Long.compareUnsigned(value, ((-1L - digit) >>> 1) / 5) > 0) {
				return null;
			}
			value = value * 10 + digit;
		}
		return value;
	}

}
