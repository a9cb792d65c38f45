/**
 * Configures a copy of the application's mapper so that it reads each value as it was
 * meant, or refuses it.
 */
@NullMarked
package dev.sluice.internal.codec.json;

import org.jspecify.annotations.NullMarked;
