package dev.sluice.observation;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;

/**
 * Names and tags the observation of a send. The default methods follow OpenTelemetry's
 * messaging conventions; override those that should differ.
 */
public interface StreamSendObservationConvention extends ObservationConvention<StreamSendContext> {

	@Override
	default boolean supportsContext(Observation.Context context) {
		return context instanceof StreamSendContext;
	}

	@Override
	default String getName() {
		return "sluice.message.send";
	}

	@Override
	default String getContextualName(StreamSendContext context) {
		return "send " + context.getStream();
	}

	@Override
	default KeyValues getLowCardinalityKeyValues(StreamSendContext context) {
		return MessagingKeys.operation("send");
	}

	@Override
	default KeyValues getHighCardinalityKeyValues(StreamSendContext context) {
		return MessagingKeys.message(context, context.getStream(), context.getEntryId())
			.and("messaging.sluice.message.type", context.getType());
	}

}
