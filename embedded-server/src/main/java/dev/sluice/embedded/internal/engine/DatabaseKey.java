package dev.sluice.embedded.internal.engine;

import dev.sluice.embedded.internal.data.Bytes;

/** A key together with the number of its database. */
record DatabaseKey(int database, Bytes key) {

	int length() {
		return this.key.length();
	}

}
