package dev.sluice.sample.ledger;

sealed interface AccountEvent {

	/** Returns what this adds to the balance. */
	long change();

	record Deposited(long cents) implements AccountEvent {

		@Override
		public long change() {
			return this.cents;
		}

	}

	record Withdrawn(long cents) implements AccountEvent {

		@Override
		public long change() {
			return -this.cents;
		}

	}

}
