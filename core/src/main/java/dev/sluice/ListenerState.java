package dev.sluice;

/** What a listener is doing in this instance. */
public enum ListenerState {

	/** Not started yet, or stopped on purpose. */
	STOPPED,

	/** Making its first contact with the server. */
	STARTING,

	/** Reading and handling entries. */
	RUNNING,

	/** Starting no entries until it is resumed. */
	PAUSED,

	/** Unable to read from the server, and trying again. */
	RECOVERING,

	/** Finishing the entries that it has started. */
	STOPPING

}
