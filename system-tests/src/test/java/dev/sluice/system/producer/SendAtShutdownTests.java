package dev.sluice.system.producer;

import java.util.concurrent.CompletableFuture;

import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import jakarta.annotation.PreDestroy;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static dev.sluice.system.producer.Sends.payloads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class SendAtShutdownTests {

	@ServerTest
	void beansSendWhileTheyStopAndAreDestroyed(TestServer server) {
		App app = server.app(LooksUpLate.class, Farewell.class).start();
		app.context().start();
		app.close();
		assertThat(payloads(server, "audit")).containsExactly("stop", "destroy", "destroy async", "looked up");
	}

	@ServerTest
	void soTheyDoOnAConnectionFactoryOfTheApplicationsOwn(TestServer server) {
		assumeTrue(server.topology() == Topology.STANDALONE);
		App app = server.app(Farewell.class, new LettuceConnectionFactory("127.0.0.1", server.port())).start();
		app.context().start();
		app.close();
		assertThat(payloads(server, "audit")).containsExactly("stop", "destroy", "destroy async");
	}

	@ServerTest
	void anAsyncTaskThatIsAwaitedSendsUntilItEnds(TestServer server) {
		App app = server.app(Tasks.class, Report.class)
			.autoConfigurations(TaskExecutionAutoConfiguration.class)
			.properties("spring.task.execution.shutdown.await-termination=true",
					"spring.task.execution.shutdown.await-termination-period=60s")
			.start();
		CompletableFuture<Integer> sent = app.bean(Report.class).write(app.bean(Tasks.class).executor());
		app.close();
		assertThat(sent).isCompleted();
		assertThat(payloads(server, "report")).isEqualTo(Sends.numbers(0, sent.join()));
	}

	static class Farewell implements Lifecycle {

		private final StreamTemplate streams;

		private volatile boolean running;

		Farewell(StreamTemplate streams) {
			this.streams = streams;
		}

		@Override
		public void start() {
			this.running = true;
		}

		@Override
		public void stop() {
			this.running = false;
			this.streams.send("audit", "stop");
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

		@PreDestroy
		void destroy() {
			this.streams.send("audit", "destroy");
			var unused = this.streams.sendAsync("audit", "destroy async");
		}

	}

	/** Is made before the template, and so would be destroyed after it. */
	record LooksUpLate(ObjectProvider<StreamTemplate> streams) {

		@PreDestroy
		void destroy() {
			this.streams.getObject().send("audit", "looked up");
		}

	}

	/** Has the executor made before the template. */
	@EnableAsync
	record Tasks(ThreadPoolTaskExecutor executor) {
	}

	static class Report {

		private final StreamTemplate streams;

		Report(StreamTemplate streams) {
			this.streams = streams;
		}

		/** Sends without a break until the executor is being destroyed, and then more. */
		@Async
		CompletableFuture<Integer> write(ThreadPoolTaskExecutor executor) {
			int count = 0;
			for (int left = 200; left > 0; left -= executor.getThreadPoolExecutor().isShutdown() ? 1 : 0) {
				this.streams.send("report", Integer.toString(count++));
			}
			return CompletableFuture.completedFuture(count);
		}

	}

}
