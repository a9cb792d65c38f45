package dev.sluice.embedded.internal.engine;

import java.util.function.Consumer;

import dev.sluice.embedded.internal.protocol.Reply;

/** What the engine needs from the connection of a session. */
public interface Transport {

	/** Sends what was written outside the connection's own turn, and resumes reading. */
	void wake();

	/** Sends the replies written so far, then closes. No further request is run. */
	void close();

	/** Sends a message between two replies. A client that is far behind is cut off. */
	void push(Consumer<Reply> message);

	String remoteAddress();

	String localAddress();

}
