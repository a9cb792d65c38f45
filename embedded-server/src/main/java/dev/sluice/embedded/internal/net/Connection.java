package dev.sluice.embedded.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.function.Consumer;

import dev.sluice.embedded.internal.engine.Engine;
import dev.sluice.embedded.internal.engine.Session;
import dev.sluice.embedded.internal.engine.Transport;
import dev.sluice.embedded.internal.protocol.ProtocolException;
import dev.sluice.embedded.internal.protocol.Reply;
import dev.sluice.embedded.internal.protocol.RequestDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

/** One client's socket: feeds its requests to the engine and bounds its buffers. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel
final class Connection extends ChannelInboundHandlerAdapter implements Transport {

	/** With this much unread by the client, its requests wait. */
	static final int MAX_UNREAD_BYTES = 32 * 1024 * 1024;

	/**
	 * With this much waiting, queued, watched or subscribed to, the client is cut off.
	 */
	static final int MAX_INPUT_BYTES = RequestDecoder.MAX_REQUEST_BYTES + 1024 * 1024;

	private static final int WRITE_CHUNK_BYTES = 64 * 1024;

	private static final System.Logger logger = System.getLogger(Connection.class.getName());

	private final Channel channel;

	private final Engine engine;

	private final BufferBudget budget;

	private final RequestDecoder decoder = new RequestDecoder();

	private final Reply reply;

	/** Kept apart, since a client may publish to itself in the middle of a reply. */
	private final Reply pushes;

	private final Session session;

	private ByteBuf input = Unpooled.EMPTY_BUFFER;

	private boolean wakeScheduled;

	private boolean closed;

	Connection(Channel channel, Engine engine, BufferBudget budget) {
		this.channel = channel;
		this.engine = engine;
		this.budget = budget;
		this.reply = new Reply(channel.alloc());
		this.pushes = new Reply(channel.alloc());
		this.session = engine.connect(this, this.reply);
	}

	@Override
	public void channelRead(ChannelHandlerContext context, Object message) {
		ByteBuf bytes = (ByteBuf) message;
		if (this.closed) {
			bytes.release();
			return;
		}
		this.input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), this.input, bytes);
		runRequests();
	}

	@Override
	public void channelReadComplete(ChannelHandlerContext context) {
		flush();
	}

	@Override
	public void channelWritabilityChanged(ChannelHandlerContext context) {
		if (this.channel.isWritable()) {
			wake();
		}
	}

	@Override
	public void channelInactive(ChannelHandlerContext context) {
		this.closed = true;
		this.engine.disconnect(this.session);
		this.budget.release(this);
		this.reply.take().release();
		this.pushes.take().release();
		this.input.release();
		this.input = Unpooled.EMPTY_BUFFER;
	}

	@Override
	public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
		if (!(cause instanceof IOException)) {
			logger.log(System.Logger.Level.ERROR, "Closing the connection from " + remoteAddress(), cause);
		}
		close();
	}

	private void runRequests() {
		try {
			while (!this.closed && !isCongested() && !this.engine.blocked().contains(this.session)) {
				if (this.pushes.size() > 0) {
					write();
				}
				byte[][] request = this.decoder.decode(this.input, this.session.isAuthenticated());
				if (request == null) {
					break;
				}
				this.engine.submit(this.session, request);
				if (this.reply.size() >= WRITE_CHUNK_BYTES) {
					write();
				}
			}
		}
		catch (ProtocolException ex) {
			refuse(ex.reply());
		}
		if (this.input.isReadable()) {
			this.input.discardSomeReadBytes();
		}
		else {
			this.input.release();
			this.input = Unpooled.EMPTY_BUFFER;
		}
		if (this.input.readableBytes() + this.engine.memoryOf(this.session) > MAX_INPUT_BYTES) {
			refuse("ERR Protocol error: more than " + MAX_INPUT_BYTES + " bytes are held for this client");
		}
	}

	private void write() {
		if (this.reply.size() > 0) {
			this.channel.write(this.reply.take());
		}
		if (this.pushes.size() > 0) {
			this.channel.write(this.pushes.take());
		}
	}

	private void flush() {
		if (!this.closed) {
			write();
			this.channel.flush();
			this.budget.update(this);
		}
	}

	void refuse(String error) {
		if (!this.closed) {
			this.reply.error(error);
			close();
		}
	}

	long bufferedBytes() {
		return this.input.readableBytes() + this.decoder.heldBytes() + this.engine.memoryOf(this.session) + unread();
	}

	private long unread() {
		ChannelOutboundBuffer outbound = this.channel.unsafe().outboundBuffer();
		return this.reply.size() + ((outbound != null) ? outbound.totalPendingWriteBytes() : 0);
	}

	@Override
	public void wake() {
		if (!this.wakeScheduled) {
			this.wakeScheduled = true;
			this.channel.eventLoop().execute(() -> {
				this.wakeScheduled = false;
				runRequests();
				flush();
			});
		}
	}

	@Override
	public void close() {
		if (!this.closed) {
			this.closed = true;
			this.engine.disconnect(this.session);
			// Later, because the running command may still be writing its reply
			this.channel.eventLoop().execute(() -> {
				this.channel.writeAndFlush(this.reply.take());
				this.channel.close();
			});
		}
	}

	@Override
	public void push(Consumer<Reply> message) {
		if (isCongested() || this.pushes.size() > MAX_UNREAD_BYTES) {
			close();
			return;
		}
		this.pushes.useResp3(this.reply.isResp3());
		message.accept(this.pushes);
		wake();
	}

	private boolean isCongested() {
		return !this.channel.isWritable() || this.reply.size() > MAX_UNREAD_BYTES;
	}

	@Override
	public String remoteAddress() {
		return describe(this.channel.remoteAddress());
	}

	@Override
	public String localAddress() {
		return describe(this.channel.localAddress());
	}

	private static String describe(@Nullable SocketAddress address) {
		return (address instanceof InetSocketAddress inet) ? NetUtil.toSocketAddressString(inet) : "?:0";
	}

}
