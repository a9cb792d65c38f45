package dev.sluice.autoconfigure;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import dev.sluice.internal.spi.StreamSettings;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ConcurrentLruCache;

/** The settings of every stream, all bound and checked when this is made. Thread-safe. */
final class ConfiguredStreams implements StreamSettings.Source {

	private static final Log logger = LogFactory.getLog(ConfiguredStreams.class);

	private static final int MAX_REMEMBERED = 10_000;

	private final StreamSettings defaults;

	private final Map<String, StreamSettings> byName = new HashMap<>();

	/** The streams that variables configure, by their uniform names. */
	private final Map<String, StreamSettings> byVariable = new HashMap<>();

	private final Set<String> configured = ConcurrentHashMap.newKeySet();

	private final ConcurrentLruCache<String, StreamSettings> others = new ConcurrentLruCache<>(MAX_REMEMBERED,
			this::findOther);

	ConfiguredStreams(ConfigurableEnvironment environment) {
		SectionBinder<StreamProperties, StreamSettings> binder = new SectionBinder<>(NamedSection.STREAMS,
				StreamProperties::toSettings, environment);
		this.defaults = binder.defaults();
		binder.exactNames().forEach((name) -> this.byName.put(name, binder.withDefaults(name)));
		this.configured.addAll(this.byName.keySet());
		// These spellings are guesses, so none is listed until a stream turns out to fit
		binder.variableNames().forEach((name) -> this.byVariable.put(name, binder.withDefaults(name)));
	}

	@Override
	public StreamSettings get(String stream) {
		StreamSettings settings = this.byName.get(stream);
		return (settings != null) ? settings : this.others.get(stream);
	}

	@Override
	public Set<String> configured() {
		return Set.copyOf(this.configured);
	}

	private StreamSettings findOther(String stream) {
		StreamSettings settings = this.byVariable.get(WrittenProperty.uniform(stream));
		if (settings != null) {
			if (this.configured.size() < MAX_REMEMBERED) {
				this.configured.add(stream);
			}
			return settings;
		}
		lookalike(stream).ifPresent((name) -> logger.warn("The settings of sluice.streams." + name
				+ " do not apply to stream '" + stream + "': letter case and punctuation are part of a stream's name. "
				+ "Spell the two alike or, if both streams exist, configure both."));
		return this.defaults;
	}

	private Optional<String> lookalike(String stream) {
		String uniform = WrittenProperty.uniform(stream);
		return this.byName.keySet().stream().filter((name) -> WrittenProperty.uniform(name).equals(uniform)).findAny();
	}

}
