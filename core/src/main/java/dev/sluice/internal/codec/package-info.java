/**
 * Turns payloads and messages into the fields of an entry, and back, through Spring's
 * message converters.
 */
@NullMarked
package dev.sluice.internal.codec;

import org.jspecify.annotations.NullMarked;
