package dev.sluice.observation.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import dev.sluice.admin.EntryAddress;
import dev.sluice.admin.GroupInfo;
import dev.sluice.admin.PendingEntry;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.admin.StreamInfo;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a recent picture of the streams that this application uses, so that a scrape
 * sends no command. Thread-safe: samples are immutable, and of two taken at once the
 * later stays.
 */
public final class StreamSampler {

	/** How many of the streams without a tag value of their own one round looks at. */
	private static final int OTHERS_PER_ROUND = 100;

	/** Entries younger than this are not suspected of being stuck. */
	private static final Duration YOUNG = Duration.ofSeconds(2);

	/** How many waiting retries are passed over in search of an entry that is held. */
	private static final int MAX_SCANNED = 200;

	private static final Log logger = LogFactory.getLog(StreamSampler.class);

	private final Map<String, StreamSample> samples = new ConcurrentHashMap<>();

	private final StreamAdmin admin;

	private final TagNames names;

	private final Throughput throughput;

	public StreamSampler(StreamAdmin admin, TagNames names, Throughput throughput) {
		this.admin = admin;
		this.names = names;
		this.throughput = throughput;
	}

	/** Samples every named stream, and those others that have waited longest. */
	public void round() {
		List<String> used = this.admin.streams();
		this.samples.keySet().retainAll(new HashSet<>(used));
		Map<String, StreamSample> before = Map.copyOf(this.samples);
		Stream<String> others = used.stream()
			.filter((stream) -> !this.names.isNamed(stream))
			.sorted(Comparator.comparing(before::get,
					Comparator.nullsFirst(Comparator.comparingLong(StreamSample::takenAt))))
			.limit(OTHERS_PER_ROUND);
		sample(Stream.concat(used.stream().filter(this.names::isNamed), others).toList(), Duration.ZERO);
	}

	/** Returns samples of these streams, and takes anew those that are this old. */
	public List<StreamSample> sample(List<String> streams, Duration maxAge) {
		List<StreamSample> result = new ArrayList<>();
		RuntimeException outage = null;
		int unanswered = 0;
		for (String stream : streams) {
			StreamSample sample = this.samples.get(stream);
			if (sample == null || now() - sample.takenAt() >= maxAge.toMillis()) {
				Map<String, GroupTrend> trends = (sample != null) ? sample.trends() : Map.of();
				boolean wasFailing = sample != null && sample.failure() != null;
				sample = (outage != null) ? new StreamSample(stream, null, outage, trends, now())
						: take(stream, trends, wasFailing);
				// One may be a single node of a cluster, but each further one costs a
				// wait
				unanswered = sample.isOutage() ? unanswered + 1 : 0;
				outage = (unanswered >= 3) ? sample.failure() : null;
				this.samples.merge(stream, sample, (old, taken) -> (old.takenAt() > taken.takenAt()) ? old : taken);
			}
			result.add(sample);
		}
		return result;
	}

	Collection<StreamSample> latest() {
		return List.copyOf(this.samples.values());
	}

	private StreamSample take(String stream, Map<String, GroupTrend> before, boolean wasFailing) {
		long now = now();
		try {
			StreamInfo info = this.admin.stream(stream);
			Map<String, GroupTrend> trends = new HashMap<>();
			for (GroupInfo group : info.groups()) {
				GroupTrend.Point point = new GroupTrend.Point(now, group.lag(), group.pending(),
						group.oldestUnhandledAge().orElse(Duration.ZERO),
						this.throughput.handled(stream, group.name()));
				trends.put(group.name(),
						before.getOrDefault(group.name(), GroupTrend.EMPTY).plus(point, firstHeld(stream, group)));
			}
			return new StreamSample(stream, info, null, trends, now);
		}
		catch (RuntimeException ex) {
			StreamSample failed = new StreamSample(stream, null, ex, before, now);
			// Listeners and senders report an outage themselves
			if (!wasFailing && !failed.isOutage()) {
				logger.warn("Cannot sample stream '" + stream + "', so its gauges are unknown: " + ex.getMessage());
			}
			return failed;
		}
	}

	/** Leases are renewed, so the server's idle time does not tell a stuck entry. */
	private @Nullable EntryAddress firstHeld(String stream, GroupInfo group) {
		if (group.pending() == group.waitingRetries()
				|| group.oldestUnhandledAge().orElse(Duration.ZERO).compareTo(YOUNG) < 0) {
			return null;
		}
		return this.admin.pending(stream, group.name(), Duration.ZERO)
			.limit(MAX_SCANNED)
			.filter((entry) -> entry.state() == PendingEntry.State.HELD)
			.findFirst()
			.map(PendingEntry::address)
			.orElse(null);
	}

	private static long now() {
		return System.nanoTime() / 1_000_000;
	}

}
