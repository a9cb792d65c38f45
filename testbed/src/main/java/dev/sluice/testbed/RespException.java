package dev.sluice.testbed;

/**
 * An error reply. The message is the server's, such as "ERR syntax error".
 */
public final class RespException extends RuntimeException {

	RespException(String message) {
		super(message);
	}

}
