package dev.sluice;

import org.jspecify.annotations.Nullable;

/** A send that was not confirmed, and what is known of its entry. */
public final class SendException extends SluiceException {

	private final String stream;

	private final Outcome outcome;

	private final @Nullable EntryId entryId;

	/**
	 * Creates the exception.
	 * @param reason why the send failed, which ends the message
	 * @param entryId the ID, if the entry is known to be written
	 */
	public SendException(String stream, Outcome outcome, @Nullable EntryId entryId, String reason,
			@Nullable Throwable cause) {
		super("The entry " + ((entryId != null) ? entryId + " " : "") + "for stream '" + stream + "' "
				+ switch (outcome) {
					case NOT_WRITTEN -> "was not written: ";
					case MAY_HAVE_BEEN_WRITTEN -> "may have been written: ";
					case NOT_DURABLE -> "was written, but is not confirmed as durable: ";
				} + reason, cause);
		this.stream = stream;
		this.outcome = outcome;
		this.entryId = entryId;
	}

	/** Returns the stream's logical name. */
	public String getStream() {
		return this.stream;
	}

	/** Returns what is known of the entry. */
	public Outcome getOutcome() {
		return this.outcome;
	}

	/** Returns the entry's ID where the outcome is {@link Outcome#NOT_DURABLE}. */
	public @Nullable EntryId getEntryId() {
		return this.entryId;
	}

	/** What is known of an entry whose send failed. */
	public enum Outcome {

		/** This send certainly added nothing, so sending again makes no duplicate. */
		NOT_WRITTEN,

		/** No answer came. Sending again is safe only with an idempotency key. */
		MAY_HAVE_BEEN_WRITTEN,

		/**
		 * The primary has the entry and listeners will see it, but too few replicas or
		 * disks confirmed it in time.
		 */
		NOT_DURABLE

	}

}
