/**
 * Tests of listeners and producers on the embedded server: waiting for groups, reading
 * streams, and driving time and faults.
 */
@NullMarked
package dev.sluice.test;

import org.jspecify.annotations.NullMarked;
