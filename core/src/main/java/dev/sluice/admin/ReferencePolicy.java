package dev.sluice.admin;

/** What deleting an entry does about the groups that still need it. */
public enum ReferencePolicy {

	/** Deletes the entry only if every group has acknowledged it. */
	ACKED,

	/** Deletes the entry, and takes it off every group's pending list. */
	DELETE_REFERENCES,

	/**
	 * Deletes the entry alone. A group that has it pending finds it missing, and counts
	 * it as lost.
	 */
	KEEP_REFERENCES

}
