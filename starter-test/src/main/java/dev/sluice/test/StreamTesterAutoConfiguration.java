package dev.sluice.test;

import java.time.Duration;

import dev.sluice.admin.StreamAdmin;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.embedded.EmbeddedStreamServer;
import dev.sluice.listener.StreamListenerRegistry;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Gives every application that has the test starter a {@link StreamTester}. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean({ StreamAdmin.class, StreamListenerRegistry.class })
final class StreamTesterAutoConfiguration {

	@Bean
	@ConditionalOnMissingBean
	StreamTester streamTester(StreamAdmin admin, StreamListenerRegistry registry,
			ObjectProvider<EmbeddedStreamServer> server) {
		return new StreamTester(admin, registry, server.getIfUnique(), Duration.ofSeconds(10));
	}

}
