/**
 * The values and hooks that the engine shares with the features on top of it. Knows only
 * the everyday API.
 */
@NullMarked
package dev.sluice.internal.spi;

import org.jspecify.annotations.NullMarked;
