package dev.sluice.embedded.internal.protocol;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import com.sun.management.ThreadMXBean;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class RequestDecoderTests {

	private final RequestDecoder decoder = new RequestDecoder();

	@Test
	void requestsReadTheSameWhenTheyArriveByteByByte() {
		ByteBuf in = Unpooled.buffer();
		List<List<String>> requests = new ArrayList<>();
		for (byte next : "*2\r\n$4\r\nECHO\r\n$2\r\n\r\n\r\n*0\r\n\nset 'a b' \"\\x41\\n\"\n*1\r\n$0\r\n\r\n"
			.getBytes(StandardCharsets.UTF_8)) {
			byte[][] request = this.decoder.decode(in.writeByte(next), true);
			if (request != null) {
				requests.add(Arrays.stream(request).map((word) -> new String(word, StandardCharsets.UTF_8)).toList());
			}
		}
		assertThat(requests).containsExactly(List.of("ECHO", "\r\n"), List.of("set", "a b", "A\n"), List.of(""));
	}

	@Test
	void aClaimedLengthAllocatesNothing() {
		ByteBuf in = Unpooled.copiedBuffer("*1000000\r\n$60000000\r\nabc", StandardCharsets.UTF_8);
		ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
		long before = threads.getCurrentThreadAllocatedBytes();
		byte[][] request = this.decoder.decode(in, true);
		assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(500_000);
		assertThat(request).isNull();
	}

}
