/**
 * Runs Sluice and its peers in turn, each in its own warmed JVM against the same server.
 * Prints medians, spreads and ratios.
 */
@NullMarked
package dev.sluice.benchmarks;

import org.jspecify.annotations.NullMarked;
