package dev.sluice.system.faults;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

import dev.sluice.EntryId;
import dev.sluice.SendAllException;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.event.EventListener;

/**
 * Sends jobs at a steady rate until it is killed, and notes each confirmed send. A batch
 * that fails is sent again whole, so only the idempotency keys prevent duplicates.
 */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
class ProducerApplication {

	static final String CONFIRMED = "confirmed";

	/** Fewer than there are keys, so that a resend cannot change the order of any key. */
	static final int BATCH = 100;

	private static final Log logger = LogFactory.getLog(ProducerApplication.class);

	private final StreamTemplate streams;

	private final Journal journal;

	private final long first;

	private final long nanosPerBatch;

	ProducerApplication(StreamTemplate streams, Journal journal, @Value("${jobs.first}") long first,
			@Value("${jobs.per-second}") int rate) {
		this.streams = streams;
		this.journal = journal;
		this.first = first;
		this.nanosPerBatch = TimeUnit.SECONDS.toNanos(BATCH) / rate;
	}

	@EventListener(ApplicationReadyEvent.class)
	void start() {
		new Thread(this::produce, "producer").start();
	}

	private void produce() {
		long next = this.first;
		while (true) {
			long due = System.nanoTime() + this.nanosPerBatch;
			List<Job> jobs = LongStream.range(next, next + BATCH).mapToObj(Job::new).toList();
			try {
				List<EntryId> ids = this.streams.sendAll(Job.STREAM, jobs, this::options);
				for (EntryId id : ids) {
					this.journal.write(CONFIRMED, next++, id);
				}
			}
			catch (SendAllException ex) {
				logger.info("Sending again from job " + next + ": " + ex.getMessage());
			}
			LockSupport.parkNanos(due - System.nanoTime());
		}
	}

	private SendOptions options(Job job) {
		return SendOptions.defaults().withKey(job.key()).withIdempotencyKey("job-" + job.number());
	}

}
