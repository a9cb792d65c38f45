/**
 * Runs commands: the command table, sessions, blocking, transactions, the clock and
 * faults. One thread owns all of it, as in Redis. The commands themselves are in other
 * packages.
 */
@NullMarked
package dev.sluice.embedded.internal.engine;

import org.jspecify.annotations.NullMarked;
