/**
 * Finds the beans that have listener methods, and refuses the annotations that would do
 * nothing where they stand.
 */
@NullMarked
package dev.sluice.listener.internal.scan;

import org.jspecify.annotations.NullMarked;
