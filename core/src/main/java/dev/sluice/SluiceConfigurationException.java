package dev.sluice;

/**
 * A mistake in the set-up that waiting cannot mend, such as a bad listener method or a
 * server that is too old.
 */
public final class SluiceConfigurationException extends SluiceException {

	private final String problem;

	private final String action;

	/**
	 * Creates the exception from two whole sentences.
	 * @param problem what is wrong, naming the method, property or stream
	 * @param action how to mend it
	 */
	public SluiceConfigurationException(String problem, String action) {
		super(problem + " " + action);
		this.problem = problem;
		this.action = action;
	}

	/** Returns what is wrong. */
	public String getProblem() {
		return this.problem;
	}

	/** Returns how to mend it. */
	public String getAction() {
		return this.action;
	}

}
