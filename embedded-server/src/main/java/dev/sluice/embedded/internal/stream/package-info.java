/**
 * The stream commands: their options, replies and error texts in each dialect. The
 * streams themselves are in the data package.
 */
@NullMarked
package dev.sluice.embedded.internal.stream;

import org.jspecify.annotations.NullMarked;
