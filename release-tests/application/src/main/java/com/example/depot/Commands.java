package com.example.depot;

import java.time.Duration;
import java.util.List;

import dev.sluice.Acknowledgment;
import dev.sluice.ListenerState;
import dev.sluice.ScheduledSend;
import dev.sluice.SendOptions;
import dev.sluice.StreamPosition;
import dev.sluice.StreamTemplate;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.GroupInfo;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** What a test can have an instance do. */
@Component
public record Commands(StreamTemplate streams, StreamOutbox outbox, StreamAdmin admin, StreamListenerRegistry registry,
		TransactionTemplate transaction, Listeners listeners, Samples samples, Accounts accounts,
		@Value("${depot.instance}") String instance) {

	public void send(String stream, String key, int n, Fate fate) {
		this.streams.send(stream, new Item(key, n, fate, this.instance), keyed(key));
	}

	public void sendInTransaction(String stream, String key, int n, Fate fate) {
		this.transaction.executeWithoutResult((status) -> send(stream, key, n, fate));
	}

	public void sendByOutbox(String stream, String key, int n) {
		this.transaction.executeWithoutResult((status) -> this.outbox.send(stream, fine(key, n), keyed(key)));
	}

	public String schedule(String stream, String key, int n, String delay) {
		return this.streams.schedule(stream, fine(key, n), Duration.parse(delay), keyed(key)).id();
	}

	public boolean cancel(String stream, String id) {
		return this.streams.cancel(ScheduledSend.of(stream, id));
	}

	/** Pauses the listeners, and tells whether that has taken effect. */
	public boolean pause() {
		List<ListenerHandle> started = this.registry.listeners()
			.stream()
			.filter((listener) -> listener.state() != ListenerState.STOPPED)
			.toList();
		started.forEach(ListenerHandle::pause);
		return started.stream().allMatch((listener) -> listener.state() == ListenerState.PAUSED);
	}

	public void releaseWithheld() {
		this.listeners.withheld().forEach(Acknowledgment::release);
	}

	public List<String> read(String stream) {
		return this.admin.read(stream, EntryRange.all(), Item.class)
			.map((message) -> name(message.getPayload()))
			.toList();
	}

	public List<String> pending(String stream, String group) {
		return this.admin.pending(stream, group, Duration.ZERO).map((entry) -> entry.state().name()).sorted().toList();
	}

	public List<String> deadLetters(String stream, String group) {
		return this.admin.deadLetters(stream, group, EntryRange.all())
			.map((letter) -> "%s after %d%s: %s".formatted(name(letter.payload(Item.class)), letter.attempts(),
					letter.holdsKey() ? " holding its key" : "", letter.cause()))
			.sorted()
			.toList();
	}

	public boolean redrive(String stream, String group, String key) {
		return this.admin.deadLetters(stream, group, EntryRange.all())
			.filter((letter) -> letter.payload(Item.class).key().equals(key))
			.findFirst()
			.map((letter) -> this.admin.redrive(stream, group, letter.address()))
			.orElseThrow();
	}

	public void replay(String stream, String group) {
		this.admin.moveGroup(stream, group, StreamPosition.earliest());
	}

	/** Whether the group has nothing unread, pending, waiting or dead. */
	public boolean isDone(String stream, String group) {
		GroupInfo info = this.admin.group(stream, group).orElseThrow();
		return info.lag().orElse(1) + info.pending() + info.waitingRetries() + info.deadLetters() == 0;
	}

	private Item fine(String key, int n) {
		return new Item(key, n, Fate.FINE, this.instance);
	}

	private static SendOptions keyed(String key) {
		return SendOptions.defaults().withKey(key);
	}

	private static String name(Item item) {
		return item.key() + "/" + item.n();
	}

}
