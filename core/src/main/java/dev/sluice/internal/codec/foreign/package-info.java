/**
 * The forms in which other programs write entries: CloudEvents, and the serializers of
 * {@code RedisTemplate}. Each is turned into the entry that Sluice would have written.
 */
@NullMarked
package dev.sluice.internal.codec.foreign;

import org.jspecify.annotations.NullMarked;
