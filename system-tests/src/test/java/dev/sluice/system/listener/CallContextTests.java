package dev.sluice.system.listener;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

import dev.sluice.BatchFailedException;
import dev.sluice.FailureOutcome;
import dev.sluice.ListenerErrorHandler;
import dev.sluice.StreamListener;
import dev.sluice.listener.ListenerAdvice;
import dev.sluice.listener.ListenerCall;
import dev.sluice.listener.ListenerInterceptor;
import dev.sluice.system.DatabaseTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestDatabase;
import dev.sluice.system.TestServer;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.MDC;

import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.util.Assert;

import static dev.sluice.system.listener.Recorder.await;
import static dev.sluice.system.listener.Recorder.awaitAcknowledged;
import static dev.sluice.system.listener.Recorder.deadLetters;
import static dev.sluice.system.listener.Recorder.entries;
import static org.assertj.core.api.Assertions.assertThat;

class CallContextTests {

	private static final ThreadLocal<String> REGISTERED = new ThreadLocal<>();

	private static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

	private static final String CLEAN = "null null null null null";

	@BeforeEach
	void registerAccessor() {
		ContextRegistry.getInstance().registerThreadLocalAccessor("registered", REGISTERED);
	}

	@AfterEach
	void removeAccessor() {
		ContextRegistry.getInstance().removeThreadLocalAccessor("registered");
		TENANT.remove();
	}

	@ServerTest
	void noCallSeesWhatAnEarlierCallOrAnErrorHandlerLeftOnItsThread(TestServer server) {
		Stream.of("1", "fail", "2", "fail").forEach((payload) -> server.add("single", "payload", payload));
		Stream.of("1", "x", "2", "3", "x", "4").forEach((payload) -> server.add("numbers", "payload", payload));
		Littering littering = new Littering();
		ListenerErrorHandler errorHandler = (failure) -> {
			littering.litter();
			return FailureOutcome.drop();
		};
		server.app(littering, errorHandler).start();

		// Four entries, two batches, and four failures
		assertThat(littering.seen(10)).containsOnly(CLEAN);
	}

	@ServerTest
	void anErrorHandlerLeavesTheThreadThatFailsAFutureAsItWas(TestServer server) {
		server.add("async", "payload", "x");
		Tenants tenants = new Tenants();
		Recorder handled = new Recorder();
		ListenerErrorHandler errorHandler = (failure) -> {
			handled.note(String.valueOf(MDC.get("user")));
			MDC.put("user", "handler");
			return FailureOutcome.drop();
		};
		server.app(tenants, errorHandler).start();
		CompletableFuture<Void> result = await().until(tenants.results::peek, Objects::nonNull);
		await().until(() -> result.getNumberOfDependents() > 0);

		try (MDC.MDCCloseable user = MDC.putCloseable("user", "mine")) {
			result.completeExceptionally(new IllegalStateException());
			assertThat(handled.seen(1)).containsExactly("null");
			assertThat(MDC.get("user")).isEqualTo("mine");
		}
	}

	@ServerTest
	void anInterceptorsTenantDoesNotOutlastAnAsynchronousCallOrTouchAnotherThread(TestServer server) {
		server.add("async", "payload", "1", "tenant", "a");
		server.add("async", "payload", "2");
		Tenants tenants = new Tenants();
		TenantInterceptor interceptor = new TenantInterceptor();
		TENANT.set("starter");
		server.app(tenants, interceptor).start();

		await().until(tenants.results::poll, Objects::nonNull).completeExceptionally(new IOException());
		await().until(tenants.results::poll, Objects::nonNull).complete(null);

		assertThat(tenants.seen(2)).containsExactly("1 as a", "2 as null");
		assertThat(interceptor.seen(2)).containsExactly("1 java.io.IOException", "2 null");
		assertThat(TENANT.get()).isEqualTo("starter");
	}

	@ServerTest
	void aMixedBatchRunsAsNoTenantAndAGroupedOneAsItsOwn(TestServer server) {
		for (String entry : List.of("a1", "b1", "a2", "c1", "b2")) {
			server.add("mixed", "payload", entry, "tenant", entry.substring(0, 1));
			server.add("grouped", "payload", entry, "tenant", entry.substring(0, 1), "sluice-key", entry);
		}
		Tenants tenants = new Tenants();
		TenantInterceptor interceptor = new TenantInterceptor();
		server.app(tenants, interceptor).start();

		assertThat(tenants.seen(4)).containsExactlyInAnyOrder("[a1, b1, a2, c1, b2] as null", "[a1, a2] as a",
				"[b1, b2] as b", "[c1] as c");
		assertThat(interceptor.seen(10)).hasSize(10);
	}

	@ServerTest
	void adviceNestsInItsOrderAndCannotLoseAnEntryByAccident(TestServer server) {
		Stream.of("plain", "fail", "forgotten", "skipped", "late")
			.forEach((payload) -> server.add("advised", "payload", payload));
		Advised advised = new Advised();
		ListenerAdvice outer = (call) -> {
			Object payload = call.messages().get(0).getPayload();
			advised.note(call.listenerId() + " " + call.method().getName() + " " + payload);
			call.proceed();
			Assert.state(!payload.equals("late"), "after the method");
		};
		ListenerAdvice inner = (call) -> {
			Object payload = call.messages().get(0).getPayload();
			if (payload.equals("skipped")) {
				call.skip();
			}
			else if (!payload.equals("forgotten")) {
				try {
					call.proceed();
				}
				catch (IOException ex) {
					advised.note("hidden");
				}
			}
		};
		server.app(advised, outer, inner).properties("sluice.listener.retry.max-attempts=1").start();

		assertThat(deadLetters(server, "advised", "g", 3)).extracting((letter) -> letter.get("sluice-cause"))
			.satisfiesExactly((cause) -> assertThat(cause).contains("IOException"),
					(cause) -> assertThat(cause).contains("without having called proceed() or skip()"),
					(cause) -> assertThat(cause).contains("after the method"));
		awaitAcknowledged(server, "advised", "g");
		assertThat(entries(server, "out", 1)).extracting((entry) -> entry.get("payload")).containsExactly("plain");
		assertThat(advised.seen(9)).containsExactly("advised-g on plain", "plain", "advised-g on fail", "fail",
				"hidden", "advised-g on forgotten", "advised-g on skipped", "advised-g on late", "late");
	}

	@DatabaseTest
	void whatATransactionOfAnAdviceUndoesInABatchIsDoneAgain(TestDatabase database, TestServer server) {
		Stream.of("a", "fail", "b").forEach((payload) -> server.add("naming", "payload", payload));
		Advised advised = new Advised();
		database.app(advised, InTransaction.class).start();

		assertThat(advised.seen(2)).startsWith(List.of("a", "fail", "b"), List.of("a", "b"));
	}

	record InTransaction(PlatformTransactionManager manager) implements ListenerAdvice {

		@Override
		public void around(ListenerCall call) throws Exception {
			TransactionStatus status = this.manager.getTransaction(null);
			try {
				call.proceed();
			}
			catch (Exception ex) {
				this.manager.rollback(status);
				throw ex;
			}
			this.manager.commit(status);
		}

	}

	static class Littering extends Recorder {

		private final ObservationRegistry observations = ObservationRegistry.create();

		Littering() {
			this.observations.observationConfig().observationHandler((context) -> true);
		}

		@StreamListener(stream = "single", group = "g")
		void single(String text) {
			litter();
			Assert.state(!text.equals("fail"), text);
			Observation.start("left open", this.observations).openScope();
		}

		@StreamListener(stream = "numbers", group = "g", batchSize = "3")
		void batch(List<Integer> numbers) {
			litter();
		}

		void litter() {
			note(MDC.get("user") + " " + SecurityContextHolder.getContext().getAuthentication() + " " + REGISTERED.get()
					+ " " + LocaleContextHolder.getLocaleContext() + " " + this.observations.getCurrentObservation());
			MDC.put("user", "ann");
			SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
			REGISTERED.set("ann");
			LocaleContextHolder.setLocale(Locale.FRENCH);
		}

	}

	static class TenantInterceptor extends Recorder implements ListenerInterceptor {

		@Override
		public Message<?> beforeHandle(String listenerId, Message<?> message) {
			if (message.getHeaders().get("tenant") instanceof String tenant) {
				TENANT.set(tenant);
			}
			return message;
		}

		@Override
		public void afterHandle(String listenerId, Message<?> message, Throwable failure) {
			TENANT.remove();
			note(message.getPayload() + " " + failure);
		}

	}

	static class Tenants extends Recorder {

		final Queue<CompletableFuture<Void>> results = new ConcurrentLinkedQueue<>();

		@StreamListener(stream = "async", group = "g", maxAttempts = "1")
		CompletableFuture<Void> async(String text) {
			note(text + " as " + TENANT.get());
			CompletableFuture<Void> result = new CompletableFuture<>();
			this.results.add(result);
			return result;
		}

		@StreamListener(stream = "mixed", group = "g")
		@StreamListener(stream = "grouped", group = "g", batchGroupBy = "Tenant", concurrency = "2")
		void batch(List<String> texts) {
			note(texts + " as " + TENANT.get());
		}

	}

	static class Advised extends Recorder {

		@SendTo("out")
		@StreamListener(stream = "advised", group = "g")
		String on(String text) throws IOException {
			note(text);
			if (text.equals("fail")) {
				throw new IOException();
			}
			return text;
		}

		@StreamListener(stream = "naming", group = "g")
		void naming(List<String> texts) {
			note(texts);
			if (texts.contains("fail")) {
				throw new BatchFailedException(texts.indexOf("fail"), new IOException());
			}
		}

	}

}
