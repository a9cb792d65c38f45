/**
 * Chooses who takes an entry and as what class, by its type name, and carries its data to
 * that class's revision. Listeners, the event store and the admin share it.
 */
@NullMarked
package dev.sluice.internal.codec.types;

import org.jspecify.annotations.NullMarked;
