package dev.sluice.autoconfigure;

import dev.sluice.admin.StreamAdmin;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.Upcaster;
import dev.sluice.eventstore.internal.DefaultEventStore;
import dev.sluice.eventstore.internal.FeedUpcasting;
import dev.sluice.eventstore.internal.Upcasters;
import dev.sluice.internal.redis.Redis;
import dev.sluice.internal.spi.StreamSettings;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.converter.MessageConverter;

/** Sets up the {@link EventStore}, which has no thread or connection of its own. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean(Redis.class)
@EnableConfigurationProperties(EventStoreProperties.class)
public final class SluiceEventStoreAutoConfiguration {

	@Bean
	Upcasters sluiceUpcasters(ObjectProvider<Upcaster> upcasters, ObjectProvider<JsonMapper> mappers) {
		return new Upcasters(upcasters.stream().toList(), mappers.getIfAvailable(JsonMapper::shared));
	}

	@Bean
	FeedUpcasting sluiceFeedUpcasting(Upcasters upcasters) {
		return new FeedUpcasting(upcasters);
	}

	// Not named eventStore, as is the bean of many an application with another store
	@Bean
	@ConditionalOnMissingBean
	EventStore sluiceEventStore(Redis redis, EventStoreProperties properties, StreamSettings.Source streams,
			ObjectProvider<JsonMapper> mappers, ObjectProvider<MessageConverter> converters, Upcasters upcasters,
			ObjectProvider<StreamAdmin> admin) {
		return new DefaultEventStore(redis, properties.toSettings(), streams,
				mappers.getIfAvailable(JsonMapper::shared), converters.orderedStream().toList(), upcasters,
				admin::getObject);
	}

}
