package dev.sluice.observation.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

import dev.sluice.admin.ConsumerInfo;
import dev.sluice.admin.EntryAddress;
import org.jspecify.annotations.Nullable;

/**
 * The recent past of one group. Times are milliseconds of this host's monotonic clock.
 *
 * @param points the oldest first
 * @param firstHeld the oldest entry that a consumer holds, where that is worth watching
 */
public record GroupTrend(List<Point> points, @Nullable Held firstHeld) {

	public static final GroupTrend EMPTY = new GroupTrend(List.of(), null);

	/** A consumer that the server has not heard from for this long counts as gone. */
	private static final Duration SILENCE = Duration.ofSeconds(30);

	private static final long SPAN = Duration.ofMinutes(5).toMillis();

	private static final long SPACING = 1500;

	public static boolean isLive(ConsumerInfo consumer) {
		return consumer.idle().compareTo(SILENCE) < 0;
	}

	/**
	 * Adds a sample.
	 * @param held the oldest entry that a consumer holds now
	 */
	public GroupTrend plus(Point point, @Nullable EntryAddress held) {
		List<Point> kept = new ArrayList<>(this.points);
		kept.removeIf((old) -> point.at() - old.at() > SPAN);
		if (kept.isEmpty() || point.at() - kept.get(kept.size() - 1).at() >= SPACING) {
			kept.add(point);
		}
		boolean same = this.firstHeld != null && this.firstHeld.address().equals(held);
		Held first = (held != null) ? new Held(held, point.at()) : null;
		return new GroupTrend(List.copyOf(kept), same ? this.firstHeld : first);
	}

	/**
	 * A group at one moment.
	 *
	 * @param oldestAge the age of the oldest unhandled entry, or zero
	 * @param handled how many entries this instance had acknowledged by then
	 */
	public record Point(long at, OptionalLong lag, long pending, Duration oldestAge, OptionalLong handled) {
	}

	/** An entry, and when it was first seen to be the oldest that is held. */
	public record Held(EntryAddress address, long since) {
	}

}
