package dev.sluice.testbed;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicReference;

import org.jspecify.annotations.Nullable;

/**
 * One connection through a {@link FaultProxy}. Each direction has a thread, which owns
 * that direction's counter.
 */
final class ProxiedConnection {

	private final Socket client;

	private final Socket server = new Socket();

	private final AtomicReference<@Nullable ReplyLoss> orderedLoss;

	private final FrameCounter requests = new FrameCounter();

	private final FrameCounter replies = new FrameCounter();

	private int matched;

	private volatile @Nullable Doom doom;

	private volatile boolean silent;

	private volatile boolean closeWithheld;

	private volatile boolean clientEnded;

	ProxiedConnection(Socket client, AtomicReference<@Nullable ReplyLoss> orderedLoss) {
		this.client = client;
		this.orderedLoss = orderedLoss;
	}

	void start(int targetPort) {
		try {
			this.client.setTcpNoDelay(true);
			this.server.setTcpNoDelay(true);
			this.server.connect(Loopback.address(targetPort));
			FaultProxy.startThread("requests", this::pumpRequests);
			FaultProxy.startThread("replies", this::pumpReplies);
		}
		catch (IOException ex) {
			cut();
		}
	}

	private void pump(Socket source, Forwarder forwarder) {
		byte[] buffer = new byte[16 * 1024];
		try {
			int length;
			while ((length = source.getInputStream().read(buffer)) >= 0) {
				if (!this.silent) {
					forwarder.forward(buffer, length);
				}
			}
		}
		catch (IOException ex) {
			// A reset ends the connection just as a close does
		}
	}

	/** The client may still listen, so it is left to the server to close. */
	private void pumpRequests() {
		pump(this.client, this::forwardRequests);
		this.clientEnded = true;
		try {
			if (!this.silent && !this.closeWithheld) {
				this.server.shutdownOutput();
			}
		}
		catch (IOException ex) {
			cut();
		}
	}

	private void pumpReplies() {
		pump(this.server, this::forwardReplies);
		if (!this.silent) {
			cut();
		}
	}

	private void forwardRequests(byte[] buffer, int length) throws IOException {
		ReplyLoss loss = this.orderedLoss.get();
		for (int i = 0; i < length; i++) {
			if (loss != null && this.doom == null) {
				this.matched = loss.advance(this.matched, buffer[i]);
				if (this.matched == loss.pattern().length() && this.orderedLoss.compareAndSet(loss, null)) {
					this.doom = new Doom(this.requests.frames(), loss);
				}
			}
			this.requests.accept(buffer[i]);
		}
		this.server.getOutputStream().write(buffer, 0, length);
	}

	private void forwardReplies(byte[] buffer, int length) throws IOException {
		Doom doom = this.doom;
		for (int i = 0; i < length; i++) {
			if (doom != null && this.replies.frames() >= doom.request() && this.replies.begins(buffer[i])) {
				this.client.getOutputStream().write(buffer, 0, i);
				cut();
				doom.loss().lost().complete(null);
				return;
			}
			this.replies.accept(buffer[i]);
		}
		this.client.getOutputStream().write(buffer, 0, length);
	}

	void silence() {
		this.silent = true;
	}

	void withholdClose() {
		this.closeWithheld = true;
	}

	boolean isOpen() {
		return !this.clientEnded && !this.client.isClosed();
	}

	boolean hasEnded() {
		return this.client.isClosed() && this.server.isClosed();
	}

	void cut() {
		Unchecked.run(this.server::close);
		Unchecked.run(this.client::close);
	}

	private record Doom(long request, ReplyLoss loss) {
	}

	private interface Forwarder {

		void forward(byte[] buffer, int length) throws IOException;

	}

}
