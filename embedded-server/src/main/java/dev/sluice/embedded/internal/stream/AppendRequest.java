package dev.sluice.embedded.internal.stream;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Sha1;
import dev.sluice.embedded.internal.data.StreamId;
import dev.sluice.embedded.internal.data.Trim;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import org.jspecify.annotations.Nullable;

/** The arguments of an XADD. */
final class AppendRequest {

	private final Call call;

	private final @Nullable Trim trim;

	private final byte[][] fields;

	private boolean createsStream = true;

	private @Nullable StreamId id;

	private boolean automaticSequence;

	private @Nullable Bytes producer;

	private @Nullable Bytes idempotencyKey;

	AppendRequest(Call call) {
		this.call = call;
		TrimOptions trimOptions = new TrimOptions(call);
		int index = 2;
		while (index < call.size() && !call.text(index).equals("*")) {
			String option = call.option(index);
			int taken = trimOptions.read(index, option);
			taken = (taken > 0) ? taken : readOption(index, option);
			if (taken == 0) {
				readId(index);
				break;
			}
			index += taken;
		}
		this.trim = trimOptions.optional();
		int words = call.size() - index - 1;
		if (words < 2 || words % 2 != 0) {
			throw CommandException.arity("xadd");
		}
		if (StreamId.MIN.equals(this.id) && !this.automaticSequence) {
			throw CommandException.err("The ID specified in XADD must be greater than 0-0");
		}
		this.fields = call.rawFrom(index + 1);
	}

	private int readOption(int index, String option) {
		if (option.equals("NOMKSTREAM")) {
			this.createsStream = false;
			return 1;
		}
		int words = option.equals("IDMP") ? 3 : option.equals("IDMPAUTO") ? 2 : 0;
		if (words == 0 || index + words > this.call.size() || !this.call.dialect().since(8, 6)) {
			return 0;
		}
		if (this.producer != null) {
			throw CommandException.err("syntax error, IDMP/IDMPAUTO specified multiple times");
		}
		this.producer = notEmpty(index + 1, option + " requires a non-empty producer ID");
		if (words == 3) {
			this.idempotencyKey = notEmpty(index + 2, "IDMP requires a non-empty idempotent ID");
		}
		return words;
	}

	private Bytes notEmpty(int index, String error) {
		if (this.call.raw(index).length == 0) {
			throw CommandException.err("syntax error, " + error);
		}
		return this.call.bytes(index);
	}

	private void readId(int index) {
		byte[] text = this.call.raw(index).clone();
		this.automaticSequence = this.call.text(index).endsWith("-*");
		if (this.automaticSequence) {
			text[text.length - 1] = '0';
		}
		this.id = Ids.orFail(Ids.parse(text, 0));
		if (this.producer != null) {
			throw CommandException.err("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
		}
	}

	boolean createsStream() {
		return this.createsStream;
	}

	@Nullable Trim trim() {
		return this.trim;
	}

	byte[][] fields() {
		return this.fields;
	}

	@Nullable Bytes producer() {
		return this.producer;
	}

	/** The key given with IDMP, or else a digest of the fields in whatever order. */
	Bytes idempotencyKey() {
		if (this.idempotencyKey == null) {
			List<String> pairs = new ArrayList<>();
			for (int i = 0; i < this.fields.length; i += 2) {
				pairs.add(Sha1.hex(this.fields[i]) + Sha1.hex(this.fields[i + 1]));
			}
			Collections.sort(pairs);
			this.idempotencyKey = Bytes.of(Sha1.hex(Bytes.of(String.join("", pairs)).array()));
		}
		return this.idempotencyKey;
	}

	StreamId idAfter(StreamId last) {
		if (last.equals(StreamId.MAX)) {
			throw CommandException.err("The stream has exhausted the last possible ID, unable to add more items");
		}
		if (this.id == null) {
			StreamId now = new StreamId(this.call.now(), 0);
			return now.isAfter(last) ? now : last.next();
		}
		StreamId chosen = (this.automaticSequence && this.id.millis() == last.millis())
				? new StreamId(last.millis(), last.sequence() + 1) : this.id;
		if (!chosen.isAfter(last)) {
			throw CommandException.err("The ID specified in XADD is equal or smaller than the target stream top item");
		}
		return chosen;
	}

}
