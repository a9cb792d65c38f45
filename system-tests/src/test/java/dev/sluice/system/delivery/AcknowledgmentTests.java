package dev.sluice.system.delivery;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.Acknowledgment;
import dev.sluice.StreamListener;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.system.delivery.Billing.Run;

import org.springframework.messaging.Message;

import static dev.sluice.system.delivery.Orders.FAST_RETRY;
import static dev.sluice.system.delivery.Orders.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class AcknowledgmentTests {

	private final Manual manual = new Manual();

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void nackChargesAnAttemptReleaseDoesNotAndRejectEndsIt(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1");
		server.app(this.manual).properties(FAST_RETRY).start();
		this.manual.next(1).release();
		this.manual.next(1).nack();
		this.manual.next(2).nack(Duration.ZERO);
		this.manual.next(3).release();
		Acknowledgment last = this.manual.next(3);
		last.reject("fraud");
		last.ack();
		eventually(() -> assertThat(orders.deadLetters()).singleElement()
			.satisfies((letter) -> assertThat(letter).containsEntry("sluice-cause", "fraud")
				.containsEntry("sluice-origin-attempts", "3")));
		assertThat(orders.pending()).isZero();
	}

	@ServerTest
	void aNackWithoutDelayAndAReleaseUseXnackWhereTheServerHasIt(TestServer server) {
		assumeTrue(server.has("XNACK"));
		Orders orders = new Orders(server);
		orders.add("1");
		long before = orders.calls("xnack");
		server.app(this.manual).start();
		this.manual.next(1).release();
		this.manual.next(1).nack(Duration.ZERO);
		this.manual.next(2).ack();
		assertThat(orders.calls("xnack") - before).isGreaterThanOrEqualTo(2);
	}

	@ServerTest
	void aNackWaitsItsDelayAndOnTheLastAttemptDeadLetters(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1");
		server.app(this.manual).properties("sluice.listener.retry.max-attempts=2").start();
		Acknowledgment first = this.manual.next(1);
		Instant nacked = Instant.now();
		first.nack(Duration.ofMillis(300));
		this.manual.next(2).nack();
		assertThat(Duration.between(nacked, this.manual.runs.get(1).at())).isGreaterThan(Duration.ofMillis(298));
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("1"));
	}

	@ServerTest
	void aNackForEverWaitsOnTheServerLikeAnyOther(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		orders.add("1", "2");
		server.app(this.manual).properties("sluice.listener.max-unacknowledged=1").start();
		this.manual.next(1).nack(ChronoUnit.FOREVER.getDuration());
		this.manual.next(1).nack(Duration.ofMillis(1));
		this.manual.next(2).ack();
		eventually(() -> assertThat(orders.pending()).isOne());
		assertThat(orders.waitingRetries()).isOne();
		assertThat(logs.warnings()).isEmpty();
	}

	@ServerTest
	void unacknowledgedEntriesAreBoundedKeptLeasedAndReported(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		orders.addNumbers(8);
		server.app(this.manual)
			.properties("sluice.listener.max-unacknowledged=5", "sluice.listener.claim.lease=300ms")
			.start();
		eventually(() -> assertThat(logs.containing("has had no acknowledgment")).hasSize(5));
		assertThat(Billing.payloads(this.manual.runs)).isEqualTo(Orders.numbers(5));
		for (int i = 0; i < 8; i++) {
			this.manual.next(1).ack();
		}
		eventually(() -> assertThat(orders.pending()).isZero());
	}

	@ServerTest
	void anEntryThatAnotherClientMarkedFatalIsDeadLetteredUnhandled(TestServer server) {
		Orders orders = new Orders(server);
		String id = orders.add("fatal", "fine").get(0);
		orders.readAs("other", 1);
		if (server.has("XNACK")) {
			server.call("XNACK", "orders", "billing", "FATAL", "IDS", 1, id);
		}
		else {
			server.call("XCLAIM", "orders", "billing", "other", 0, id, "TIME", 0, "RETRYCOUNT", 1_000_000, "JUSTID");
		}
		Billing billing = new Billing();
		server.app(billing).start();
		eventually(() -> assertThat(orders.deadLetters()).singleElement()
			.satisfies((letter) -> assertThat(letter.get("sluice-cause")).contains("fatal")));
		eventually(() -> assertThat(billing.started()).containsExactly("fine"));
	}

	static class Manual {

		final List<Run> runs = new CopyOnWriteArrayList<>();

		private final List<Acknowledgment> acknowledgments = new CopyOnWriteArrayList<>();

		private int taken;

		@StreamListener(stream = "orders", group = "billing", ackMode = "manual")
		void bill(Message<String> message, Acknowledgment acknowledgment) {
			this.runs.add(Run.of(message));
			this.acknowledgments.add(acknowledgment);
		}

		Acknowledgment next(int expectedAttempt) {
			eventually(() -> assertThat(this.acknowledgments).hasSizeGreaterThan(this.taken));
			assertThat(this.runs.get(this.taken).attempt()).isEqualTo(expectedAttempt);
			return this.acknowledgments.get(this.taken++);
		}

	}

}
