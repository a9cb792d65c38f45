package dev.sluice.autoconfigure.operations;

import dev.sluice.autoconfigure.SluiceJdbcAutoConfiguration;
import dev.sluice.jdbc.internal.OutboxGauges;
import dev.sluice.jdbc.internal.OutboxTable;
import io.micrometer.core.instrument.MeterRegistry;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;

/** Registers the outbox's gauges where the application has a {@link MeterRegistry}. */
@AutoConfiguration(after = { SluiceJdbcAutoConfiguration.class, SluiceMetricsAutoConfiguration.class })
@ConditionalOnClass({ MeterRegistry.class, JdbcTemplate.class })
@ConditionalOnBean({ MeterRegistry.class, OutboxTable.class })
@EnableConfigurationProperties(MetricsProperties.class)
public final class SluiceOutboxMetricsAutoConfiguration {

	@Bean
	OutboxGauges sluiceOutboxGauges(OutboxTable table, MeterRegistry registry, MetricsProperties properties) {
		return new OutboxGauges(table, registry, properties.sampleInterval());
	}

}
