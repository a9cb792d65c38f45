package dev.sluice.internal.context;

import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Tells from the stack whether a thread is running the callbacks of a future or a sink
 * that it has completed. Anybody may have attached those, and nothing says who did.
 */
final class Completions {

	private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

	private static final Set<String> METHODS = Set.of("complete", "completeExceptionally", "cancel", "obtrudeValue",
			"obtrudeException");

	private Completions() {
	}

	/** Returns how many completions the current thread is in. */
	static int depth() {
		return STACK.walk((frames) -> (int) frames.filter(Completions::completes).count());
	}

	/** Looks at the class first, since a method's name is slow to get. */
	private static boolean completes(StackWalker.StackFrame frame) {
		Class<?> type = frame.getDeclaringClass();
		return (type == CompletableFuture.class) ? METHODS.contains(frame.getMethodName())
				: type.getName().startsWith("reactor.core.publisher.Sink")
						&& frame.getMethodName().startsWith("tryEmit");
	}

}
