package dev.sluice;

import org.jspecify.annotations.Nullable;

/** The root of Sluice's exceptions. */
public class SluiceException extends RuntimeException {

	public SluiceException(String message) {
		super(message);
	}

	public SluiceException(String message, @Nullable Throwable cause) {
		super(message, cause);
	}

}
