/**
 * The everyday API: listen with {@code StreamListener}, send with {@code StreamTemplate}.
 * Holds every public type that the engine calls or publishes.
 */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
