/**
 * Where the sends of a transaction wait on the server for its outcome: their keys, their
 * scripts, and how they are found again.
 */
@NullMarked
package dev.sluice.internal.staging;

import org.jspecify.annotations.NullMarked;
