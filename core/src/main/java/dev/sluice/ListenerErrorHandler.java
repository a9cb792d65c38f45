package dev.sluice;

/**
 * Overrules what becomes of an entry whose handler failed. Declare one as a bean for all
 * listeners, or name it in {@link StreamListener#errorHandler()}.
 */
@FunctionalInterface
public interface ListenerErrorHandler {

	/**
	 * Decides the outcome, on the thread on which the handler failed, but without its MDC
	 * or other context. If this throws, the proposal stands.
	 * @return {@link ListenerFailure#proposed()} to change nothing
	 */
	FailureOutcome handle(ListenerFailure failure);

}
