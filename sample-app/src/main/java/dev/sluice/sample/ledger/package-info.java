/**
 * An account ledger on the event store: commands are decided on each account's history,
 * and a projection keeps the balances.
 */
@NullMarked
package dev.sluice.sample.ledger;

import org.jspecify.annotations.NullMarked;
