package dev.sluice.autoconfigure;

import dev.sluice.SluiceConfigurationException;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a mistake in the set-up as its problem and its fix, with no stack trace. */
final class ConfigurationFailureAnalyzer extends AbstractFailureAnalyzer<SluiceConfigurationException> {

	@Override
	protected FailureAnalysis analyze(Throwable rootFailure, SluiceConfigurationException cause) {
		return new FailureAnalysis(cause.getProblem(), cause.getAction(), cause);
	}

}
