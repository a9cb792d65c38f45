package dev.sluice.system.listener;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

import dev.sluice.Acknowledgment;
import dev.sluice.BatchFailedException;
import dev.sluice.StreamHeaders;
import dev.sluice.jdbc.Inbox;

import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Has a method for each feature that shows in a signature, and for each pair of them. All
 * fail the first attempt at each key's second job.
 */
class PairListener {

	final Queue<Job> done = new ConcurrentLinkedQueue<>();

	private final Set<Job> failed = ConcurrentHashMap.newKeySet();

	void plain(Job job) {
		if (job.step() == 1 && this.failed.add(job)) {
			throw new IllegalStateException("Not yet");
		}
		if (!TransactionSynchronizationManager.isSynchronizationActive()) {
			this.done.add(job);
			return;
		}
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
			@Override
			public void afterCommit() {
				PairListener.this.done.add(job);
			}
		});
	}

	void batch(List<Job> jobs) {
		Map<Integer, Exception> failures = new HashMap<>();
		for (int i = 0; i < jobs.size(); i++) {
			try {
				plain(jobs.get(i));
			}
			catch (IllegalStateException ex) {
				failures.put(i, ex);
			}
		}
		if (!failures.isEmpty()) {
			throw new BatchFailedException(failures);
		}
	}

	CompletableFuture<Void> async(Job job) {
		return CompletableFuture.runAsync(() -> plain(job));
	}

	void manual(Job job, Acknowledgment acknowledgment) {
		try {
			plain(job);
			acknowledgment.ack();
		}
		catch (IllegalStateException ex) {
			acknowledgment.nack();
		}
	}

	@SendTo("results")
	Job sendto(Job job) {
		plain(job);
		return job;
	}

	@Inbox
	void inbox(Job job) {
		plain(job);
	}

	CompletableFuture<Void> batchasync(List<Job> jobs) {
		return CompletableFuture.runAsync(() -> batch(jobs));
	}

	void batchmanual(List<Message<Job>> jobs) {
		jobs.forEach((job) -> manual(job.getPayload(),
				job.getHeaders().get(StreamHeaders.ACKNOWLEDGMENT, Acknowledgment.class)));
	}

	@SendTo("results")
	List<Job> batchsendto(List<Job> jobs) {
		return jobs;
	}

	@Inbox
	void batchinbox(List<Job> jobs) {
		batch(jobs);
	}

	CompletableFuture<Void> asyncmanual(Job job, Acknowledgment acknowledgment) {
		return CompletableFuture.runAsync(() -> manual(job, acknowledgment));
	}

	@SendTo("results")
	CompletableFuture<Job> asyncsendto(Job job) {
		return CompletableFuture.supplyAsync(() -> sendto(job));
	}

	@Inbox
	CompletableFuture<Void> asyncinbox(Job job) {
		return async(job);
	}

	@SendTo("results")
	Job manualsendto(Job job, Acknowledgment acknowledgment) {
		return job;
	}

	@Inbox
	void manualinbox(Job job, Acknowledgment acknowledgment) {
		manual(job, acknowledgment);
	}

	@Inbox
	@SendTo("results")
	Job sendtoinbox(Job job) {
		return job;
	}

	record Job(String stream, String key, int step) {
	}

}
