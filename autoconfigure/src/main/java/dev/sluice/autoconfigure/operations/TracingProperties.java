package dev.sluice.autoconfigure.operations;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings of Sluice's observations.
 *
 * @param enabled Whether each send and each call of a handler is an Observation. By
 * default they are if a tracer, or an ObservationHandler bean other than the default one
 * for meters, is present.
 */
@ConfigurationProperties("sluice.observation")
record TracingProperties(@Nullable Boolean enabled) {
}
