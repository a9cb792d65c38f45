package dev.sluice.observation;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;

/**
 * Names and tags the observation of a handler. The default methods follow OpenTelemetry's
 * messaging conventions; override those that should differ.
 */
public interface StreamProcessObservationConvention extends ObservationConvention<StreamProcessContext> {

	@Override
	default boolean supportsContext(Observation.Context context) {
		return context instanceof StreamProcessContext;
	}

	@Override
	default String getName() {
		return "sluice.message.process";
	}

	@Override
	default String getContextualName(StreamProcessContext context) {
		return "process " + context.getStream();
	}

	@Override
	default KeyValues getLowCardinalityKeyValues(StreamProcessContext context) {
		return MessagingKeys.operation("process");
	}

	@Override
	default KeyValues getHighCardinalityKeyValues(StreamProcessContext context) {
		boolean single = context.getBatchSize() == 1;
		KeyValues common = MessagingKeys.message(context, context.getStream(), single ? context.getEntryId() : null)
			.and("messaging.sluice.listener.id", context.getListenerId())
			.and(MessagingKeys.ifPresent("messaging.consumer.group.name", context.getGroup()));
		if (!single) {
			return common.and("messaging.batch.message_count", Integer.toString(context.getBatchSize()));
		}
		return common.and("messaging.sluice.attempt", Integer.toString(context.getAttempt()))
			.and(MessagingKeys.ifPresent("messaging.destination.partition.id", context.getPartition()));
	}

}
