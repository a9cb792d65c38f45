package dev.sluice.admin.internal;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import dev.sluice.StreamPosition;
import dev.sluice.admin.DeadLetter;
import dev.sluice.admin.EntryAddress;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.GroupInfo;
import dev.sluice.admin.PendingEntry;
import dev.sluice.admin.ReferencePolicy;
import dev.sluice.admin.StoredEntry;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.admin.StreamInfo;
import dev.sluice.internal.redis.Redis;
import dev.sluice.internal.redis.StreamLayouts;
import dev.sluice.internal.spi.LossMonitor;
import dev.sluice.internal.spi.StreamSettings;

import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConverter;

/** The {@link StreamAdmin}. */
public final class DefaultStreamAdmin implements StreamAdmin {

	public DefaultStreamAdmin(Redis redis, StreamLayouts layouts, StreamSettings.Source settings,
			MessageConverter converter, LossMonitor losses) {
	}

	@Override
	public List<String> streams() {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public StreamInfo stream(String stream) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public Optional<GroupInfo> group(String stream, String group) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public Stream<PendingEntry> pending(String stream, String group, Duration minIdle) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public Stream<StoredEntry> read(String stream, EntryRange range) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public <T> Stream<Message<T>> read(String stream, EntryRange range, Class<T> type) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public void moveGroup(String stream, String group, StreamPosition position) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public boolean deleteGroup(String stream, String group) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public long deleteEntries(String stream, Collection<EntryAddress> entries, ReferencePolicy policy) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public Stream<DeadLetter> deadLetters(String stream, String group, EntryRange range) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public boolean redrive(String stream, String group, EntryAddress deadLetter) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public long redriveAll(String stream, String group) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public boolean deleteDeadLetter(String stream, String group, EntryAddress deadLetter) {
		throw new UnsupportedOperationException("Not built yet");
	}

	@Override
	public long deleteAllDeadLetters(String stream, String group) {
		throw new UnsupportedOperationException("Not built yet");
	}

}
