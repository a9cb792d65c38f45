package dev.sluice.embedded.internal.data;

/** What deleting an entry does about the groups that still refer to it. */
public enum ReferencePolicy {

	/** Deletes it and leaves it pending. */
	KEEPREF,

	/** Deletes it and its pending records. */
	DELREF,

	/** Deletes it only if every group has read and acknowledged it. */
	ACKED

}
