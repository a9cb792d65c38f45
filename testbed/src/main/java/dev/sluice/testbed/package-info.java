/**
 * Starts real servers on loopback for tests and benchmarks, and injects process and
 * network faults. Needs a Unix-like system, and is never published.
 */
@NullMarked
package dev.sluice.testbed;

import org.jspecify.annotations.NullMarked;
