/**
 * The consuming engine: reads, holds, dispatches and settles the entries of one listener.
 * Knows nothing of annotations, messages or payloads.
 */
@NullMarked
package dev.sluice.internal.consumer;

import org.jspecify.annotations.NullMarked;
