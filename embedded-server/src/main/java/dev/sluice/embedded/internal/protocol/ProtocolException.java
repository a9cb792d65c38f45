package dev.sluice.embedded.internal.protocol;

/** Input after which nothing more on the connection can be trusted. */
public final class ProtocolException extends RuntimeException {

	private final String reason;

	ProtocolException(String reason) {
		super(reason, null, false, false);
		this.reason = reason;
	}

	/** The error to send before closing. */
	public String reply() {
		return "ERR Protocol error: " + this.reason;
	}

}
