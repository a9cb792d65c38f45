package dev.sluice.autoconfigure.operations;

import dev.sluice.admin.StreamAdmin;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.observation.internal.ListenerMetrics;
import dev.sluice.observation.internal.SendMetrics;
import dev.sluice.observation.internal.ServerClocks;
import dev.sluice.observation.internal.StreamGauges;
import dev.sluice.observation.internal.StreamSampler;
import dev.sluice.observation.internal.TagNames;
import io.micrometer.core.instrument.MeterRegistry;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Registers Sluice's meters where the application has a {@link MeterRegistry}. */
@AutoConfiguration(after = SluiceAutoConfiguration.class,
		afterName = "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration")
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean({ MeterRegistry.class, StreamAdmin.class })
@Import(SamplingConfiguration.class)
public final class SluiceMetricsAutoConfiguration {

	@Bean
	SendMetrics sluiceSendMetrics(MeterRegistry registry, TagNames names) {
		return new SendMetrics(registry, names);
	}

	@Bean
	ListenerMetrics sluiceListenerMetrics(MeterRegistry registry, TagNames names, ServerClocks clocks) {
		return new ListenerMetrics(registry, names, clocks);
	}

	@Bean
	StreamGauges sluiceStreamGauges(MeterRegistry registry, TagNames names, StreamSampler sampler) {
		return new StreamGauges(registry, names, sampler);
	}

}
