/**
 * What a thread carries beside its arguments: it is kept from one call to the next, and
 * passed from an entry to what its handler sends.
 */
@NullMarked
package dev.sluice.internal.context;

import org.jspecify.annotations.NullMarked;
