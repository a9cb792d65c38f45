package dev.sluice.embedded.internal.stream;

import java.util.Objects;

import dev.sluice.embedded.internal.data.ReferencePolicy;
import dev.sluice.embedded.internal.data.StreamId;
import dev.sluice.embedded.internal.data.Trim;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.Setting;
import org.jspecify.annotations.Nullable;

/** Collects the trimming options that XADD and XTRIM share. */
final class TrimOptions {

	private final Call call;

	private boolean given;

	private long maxLength;

	private @Nullable StreamId minId;

	private boolean approximate;

	private long limit = -1;

	private @Nullable ReferencePolicy policy;

	TrimOptions(Call call) {
		this.call = call;
	}

	/** Reads the option at the index, and returns how many arguments it took, if any. */
	int read(int index, String option) {
		boolean hasValue = index + 1 < this.call.size();
		if (hasValue && (option.equals("MAXLEN") || option.equals("MINID"))) {
			return readThreshold(index, option.equals("MAXLEN"));
		}
		if (hasValue && option.equals("LIMIT")) {
			this.limit = notNegative(index + 1, option);
			return 2;
		}
		if (this.policy == null) {
			this.policy = Streams.policy(this.call, option);
			return (this.policy != null) ? 1 : 0;
		}
		return 0;
	}

	private int readThreshold(int index, boolean byLength) {
		if (this.given) {
			throw CommandException.err("syntax error, MAXLEN and MINID options at the same time are not compatible");
		}
		this.given = true;
		String operator = (index + 2 < this.call.size()) ? this.call.text(index + 1) : "";
		this.approximate = operator.equals("~");
		int threshold = (this.approximate || operator.equals("=")) ? index + 2 : index + 1;
		if (byLength) {
			this.maxLength = notNegative(threshold, "MAXLEN");
		}
		else {
			this.minId = Ids.strict(this.call, threshold);
		}
		return threshold - index + 1;
	}

	private long notNegative(int index, String option) {
		long value = this.call.integer(index);
		if (value < 0) {
			throw CommandException.err("The " + option + " argument must be >= 0.");
		}
		return value;
	}

	Trim required() {
		if (!this.given && this.limit <= 0) {
			throw CommandException.err("syntax error, XTRIM must be called with a trimming strategy");
		}
		return Objects.requireNonNull(optional());
	}

	@Nullable Trim optional() {
		if (this.limit > 0 && !this.given) {
			throw CommandException.err("syntax error, LIMIT cannot be used without specifying a trimming strategy");
		}
		if (this.limit >= 0 && !this.approximate) {
			throw CommandException.err("syntax error, LIMIT cannot be used without the special ~ option");
		}
		if (!this.given) {
			return null;
		}
		return new Trim(this.maxLength, this.minId, this.approximate, effectiveLimit(),
				Objects.requireNonNullElse(this.policy, ReferencePolicy.KEEPREF));
	}

	private long effectiveLimit() {
		if (this.limit >= 0 || !this.approximate) {
			return Math.max(0, this.limit);
		}
		long nodeEntries = this.call.engine().configuration().get(Setting.STREAM_NODE_MAX_ENTRIES);
		return 100 * ((nodeEntries == 0) ? 100 : Math.min(nodeEntries, 10_000));
	}

}
