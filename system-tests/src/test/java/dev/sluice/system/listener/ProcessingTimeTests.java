package dev.sluice.system.listener;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

import dev.sluice.StreamListener;
import dev.sluice.listener.ListenerAdvice;
import dev.sluice.listener.ListenerCall;
import dev.sluice.listener.ListenerInterceptor;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;

import static dev.sluice.system.listener.Recorder.deadLetters;
import static org.assertj.core.api.Assertions.assertThat;

class ProcessingTimeTests {

	private static final List<String> STREAMS = List.of("future", "mono", "batch", "mono-batch", "forwarded", "flux",
			"late");

	@ServerTest
	void theMethodsOwnWorkIsCancelled(TestServer server) {
		run(server, server.app());
	}

	@ServerTest
	void soItIsBehindAnInterceptorAndAdvice(TestServer server) {
		Recorder failures = new Recorder();
		ListenerInterceptor interceptor = new ListenerInterceptor() {
			@Override
			public void afterHandle(String listenerId, Message<?> message, Throwable failure) {
				failures.note(failure != null);
			}
		};
		run(server, server.app(interceptor, (ListenerAdvice) ListenerCall::proceed));

		assertThat(failures.seen(STREAMS.size())).hasSameSizeAs(STREAMS).containsOnly(true);
	}

	private void run(TestServer server, AppBuilder app) {
		Hanging hanging = new Hanging();
		STREAMS.forEach((stream) -> server.add(stream, "payload", stream));
		app.beans(hanging)
			.properties("sluice.listener.max-processing-time=500ms", "sluice.listener.retry.max-attempts=1")
			.start();

		assertThat(hanging.seen(STREAMS.size())).containsExactlyInAnyOrderElementsOf(STREAMS);
		STREAMS.forEach((stream) -> assertThat(deadLetters(server, stream, "g", 1).get(0).get("sluice-cause"))
			.contains("max-processing-time"));
		assertThat(server.entries("out")).isEmpty();
	}

	static class Hanging extends Recorder {

		@StreamListener(stream = "future", group = "g")
		CompletableFuture<String> future(String name) {
			return new CompletableFuture<>() {
				@Override
				public boolean cancel(boolean interrupt) {
					if (!isDone()) {
						note(name);
					}
					return super.cancel(interrupt);
				}
			};
		}

		@StreamListener(stream = "mono", group = "g")
		Mono<String> mono(String name) {
			return Mono.<String>never().doOnCancel(() -> note(name));
		}

		@StreamListener(stream = "batch", group = "g")
		CompletableFuture<String> batch(List<String> names) {
			return future(names.get(0));
		}

		@StreamListener(stream = "mono-batch", group = "g")
		Mono<String> monoBatch(List<String> names) {
			return mono(names.get(0));
		}

		@SendTo("out")
		@StreamListener(stream = "forwarded", group = "g")
		CompletableFuture<String> forwarded(String name) {
			return future(name);
		}

		@SendTo("out")
		@StreamListener(stream = "flux", group = "g")
		Flux<String> flux(String name) {
			return Flux.just("first").concatWith(mono(name));
		}

		@StreamListener(stream = "late", group = "g")
		CompletableFuture<String> late(String name) {
			while (!Thread.currentThread().isInterrupted()) {
				LockSupport.park();
			}
			return future(name);
		}

	}

}
