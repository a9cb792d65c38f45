package dev.sluice.system.listener;

import java.util.List;
import java.util.stream.Stream;

import dev.sluice.FailureOutcome;
import dev.sluice.ListenerErrorHandler;
import dev.sluice.ListenerFailure;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;

import static dev.sluice.system.listener.Recorder.deadLetters;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.tuple;

class ErrorHandlerTests {

	private final Handler own = new Handler();

	private final Handler general = new Handler();

	@ServerTest
	void aFailureHasThePayloadAndTheHeadersAndAnUnreadableOneHasItsHeaders(TestServer server) {
		server.add("named", "payload", "{\"n\":1}", "tenant", "a");
		server.add("named", "payload", "{", "tenant", "b");
		server.add("batch", "payload", "{\"n\":2}", "tenant", "c");
		app(server).properties("sluice.listeners.batch-g.error-handler=own").start();

		assertThat(this.own.seen(3)).map(ListenerFailure.class::cast)
			.allSatisfy((failure) -> assertThat(failure.headers()).containsEntry(StreamHeaders.ATTEMPT, 1)
				.doesNotContainKey(StreamHeaders.ACKNOWLEDGMENT))
			.extracting(ListenerFailure::payload, (failure) -> failure.headers().get("tenant"))
			.containsExactlyInAnyOrder(tuple(new Item(1), "a"), tuple(null, "b"), tuple(new Item(2), "c"));
	}

	@ServerTest
	void aHandlerThatOneListenerNamesIsNotTheOthers(TestServer server) {
		server.add("other", "payload", "{\"n\":1}");
		app(server).properties("sluice.listener.retry.max-attempts=1").start();

		assertThat(deadLetters(server, "other", "g", 1)).hasSize(1);
		assertThat(this.own.seen(0)).isEmpty();
	}

	@ServerTest
	void theOthersGetTheHandlerThatNobodyNames(TestServer server) {
		Stream.of("named", "other").forEach((stream) -> server.add(stream, "payload", "{\"n\":1}"));
		app(server).beans(this.general).start();

		assertThat(this.own.seen(1)).extracting("listenerId").containsExactly("named-g");
		assertThat(this.general.seen(1)).extracting("listenerId").containsExactly("other-g");
	}

	@ServerTest
	void anUnknownNameOrTwoHandlersForTheRestStopStartUp(TestServer server) {
		assertThatException().isThrownBy(app(server).properties("sluice.listeners.other-g.error-handler=won")::start)
			.withStackTraceContaining("names the error handler 'won'")
			.withStackTraceContaining("[own]");
		assertThatException().isThrownBy(app(server).beans(this.general, new Handler())::start)
			.withStackTraceContaining("several ListenerErrorHandler beans");
	}

	private AppBuilder app(TestServer server) {
		return server.app(new Failing())
			.initializer((context) -> context.registerBean("own", Handler.class, () -> this.own));
	}

	record Item(int n) {
	}

	static class Handler extends Recorder implements ListenerErrorHandler {

		@Override
		public FailureOutcome handle(ListenerFailure failure) {
			note(failure);
			return FailureOutcome.drop();
		}

	}

	static class Failing {

		@StreamListener(stream = "named", group = "g", errorHandler = "own")
		@StreamListener(stream = "other", group = "g")
		void on(Item item) {
			throw new IllegalStateException();
		}

		@StreamListener(stream = "batch", group = "g")
		void batch(List<Item> items) {
			throw new IllegalStateException();
		}

	}

}
