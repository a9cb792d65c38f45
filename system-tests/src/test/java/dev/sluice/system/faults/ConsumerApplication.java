package dev.sluice.system.faults;

import java.time.Duration;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.core.env.Environment;
import org.springframework.messaging.handler.annotation.Header;

/** Handles jobs as the {@link Workload} says, and notes how each run starts and ends. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
class ConsumerApplication {

	static final String STARTED = "started";

	static final String SUCCEEDED = "succeeded";

	static final String FAILED = "failed";

	private final Journal journal;

	private final Workload workload;

	private final Duration slowRun;

	ConsumerApplication(Journal journal, Environment environment,
			@Value("${sluice.listener.claim.lease}") Duration lease) {
		this.journal = journal;
		this.workload = Binder.get(environment).bind("workload", Workload.class).get();
		this.slowRun = lease.multipliedBy(3).dividedBy(2);
	}

	@StreamListener(stream = Job.STREAM, group = Job.GROUP)
	void handle(Job job, @Header(StreamHeaders.ATTEMPT) int attempt) throws InterruptedException {
		String run = attempt + " " + Thread.currentThread().getId();
		this.journal.write(STARTED, job.number(), run);
		if (this.workload.fails(job.number(), attempt)) {
			this.journal.write(FAILED, job.number(), run);
			throw new IllegalStateException("Job " + job.number() + " fails on attempt " + attempt);
		}
		if (this.workload.isSlow(job.number())) {
			Thread.sleep(this.slowRun.toMillis());
		}
		this.journal.write(SUCCEEDED, job.number(), run);
	}

}
