package dev.sluice.internal.producer;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.ScheduledSend;
import dev.sluice.SendException;
import org.jspecify.annotations.Nullable;

/** A send that waits for its transaction, whose thread owns its state. */
final class HeldSend {

	private final PendingSend send;

	/** Apart from the send, so that an ID that is kept does not keep the payload. */
	private final CompletableFuture<EntryId> value = new CompletableFuture<>();

	private final EntryId id = EntryId.pending(this.value);

	private @Nullable String stagedIn;

	HeldSend(PendingSend send) {
		this.send = send;
	}

	PendingSend send() {
		return this.send;
	}

	/** Returns the ID, which is pending until the send has been released. */
	EntryId id() {
		return this.id;
	}

	/** Returns the name by which it is cancelled, if it is a scheduled send. */
	Optional<ScheduledSend> scheduled() {
		return Optional.ofNullable(this.send.append().due())
			.map((due) -> ScheduledSend.of(this.send.stream(), due.id()));
	}

	/** Returns the stream key beside which it was staged, if it was. */
	@Nullable String stagedIn() {
		return this.stagedIn;
	}

	void stageIn(String key) {
		this.stagedIn = key;
	}

	boolean isDecided() {
		return this.value.isDone();
	}

	/**
	 * Decides it as sent.
	 * @param id none for a scheduled send
	 */
	void succeed(@Nullable EntryId id) {
		EntryId given = Objects.requireNonNullElse(id, EntryId.MIN);
		this.value.complete(given);
		this.send.succeed(given);
	}

	/** Decides it as failed, unless it is decided. */
	void fail(SendException.Outcome outcome, @Nullable EntryId id, String reason, @Nullable Throwable cause) {
		end(new SendException(this.send.stream(), outcome, id, reason, cause), PendingSend.Ending.REPORTED);
	}

	/** Decides it as rolled back, unless it is decided. */
	void rollBack(SendException notWritten) {
		end(notWritten, PendingSend.Ending.ROLLED_BACK);
	}

	private void end(SendException failure, PendingSend.Ending ending) {
		if (isDecided()) {
			return;
		}
		if (failure.getEntryId() != null) {
			this.value.complete(failure.getEntryId());
		}
		this.value.completeExceptionally(failure);
		this.send.fail(failure, ending);
	}

}
