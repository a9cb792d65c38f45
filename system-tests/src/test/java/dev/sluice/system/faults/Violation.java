package dev.sluice.system.faults;

/** A broken promise, and the evidence. */
record Violation(Kind kind, String evidence) {

	enum Kind {

		/** A confirmed send is not in the stream under the ID that it was given. */
		SEND_LOST,

		/** A job is in the stream more than once. */
		SEND_DUPLICATED,

		/** An entry was neither handled nor dead-lettered. */
		ENTRY_LOST,

		/** A good entry was dead-lettered, or a bad one twice. */
		WRONG_DEAD_LETTER,

		/** An entry ran again, and neither a failure nor a fault explains that. */
		UNEXPLAINED_DUPLICATE,

		/** The group did not finish. */
		UNFINISHED,

		/** An entry first started before its predecessor had ended. */
		OUT_OF_ORDER,

		/** Two entries of a key ran at once, and no fault explains that. */
		OVERLAP

	}

}
