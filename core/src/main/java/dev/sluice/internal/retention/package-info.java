/**
 * Trims streams and their dead letters in the background, and warns of streams that grow
 * without bound or could be evicted.
 */
@NullMarked
package dev.sluice.internal.retention;

import org.jspecify.annotations.NullMarked;
