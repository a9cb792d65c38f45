package dev.sluice.testbed;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/**
 * An order to lose one reply.
 *
 * @param pattern the command's name as it stands in a request, in upper case
 * @param lost completed once the reply has been lost
 */
record ReplyLoss(String pattern, CompletableFuture<Void> lost) {

	static ReplyLoss of(String command) {
		return new ReplyLoss("\r\n" + command.toUpperCase(Locale.ROOT) + "\r\n", new CompletableFuture<>());
	}

	/**
	 * How much of the pattern is matched after one more byte.
	 */
	int advance(int matched, byte next) {
		if (matched < this.pattern.length() && this.pattern.charAt(matched) == Character.toUpperCase(next & 0xFF)) {
			return matched + 1;
		}
		return (next == '\r') ? 1 : 0;
	}

}
