package dev.sluice.autoconfigure.operations;

import java.util.Set;

import io.micrometer.observation.ObservationHandler;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.handler.TracingObservationHandler;

import org.springframework.util.ClassUtils;

/**
 * Decides whether an Observation for each entry would tell anybody anything new. It costs
 * more than all the rest of handling one, and Sluice has its own meters.
 */
final class Observing {

	/** By name, since either jar may be absent. */
	private static final Set<String> METER_HANDLERS = Set.of(
			"io.micrometer.core.instrument.observation.DefaultMeterObservationHandler",
			"io.micrometer.tracing.handler.TracingAwareMeterObservationHandler");

	private static final boolean TRACING_PRESENT = ClassUtils.isPresent("io.micrometer.tracing.Tracer",
			Observing.class.getClassLoader());

	private Observing() {
	}

	static boolean listens(ObservationHandler<?> handler) {
		return !METER_HANDLERS.contains(handler.getClass().getName()) && !(TRACING_PRESENT && Tracing.isIdle(handler));
	}

	private static final class Tracing {

		static boolean isIdle(ObservationHandler<?> handler) {
			return handler instanceof TracingObservationHandler<?> tracing && tracing.getTracer() == Tracer.NOOP;
		}

	}

}
