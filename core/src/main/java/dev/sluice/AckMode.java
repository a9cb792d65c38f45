package dev.sluice;

/** When an entry is acknowledged. */
public enum AckMode {

	/** After the handler succeeds. */
	AUTO,

	/** When the application says so through its {@link Acknowledgment}. */
	MANUAL,

	/** On reading: at most once, with no retries and no dead letters. */
	NONE

}
