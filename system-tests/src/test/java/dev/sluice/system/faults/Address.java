package dev.sluice.system.faults;

import dev.sluice.EntryId;

/** Names an entry: an ID is unique only within its stream key. */
record Address(String key, EntryId id) {

	@Override
	public String toString() {
		return this.key + "/" + this.id;
	}

}
