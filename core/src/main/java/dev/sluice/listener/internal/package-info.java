/**
 * From annotation to running container: finds and checks listener methods, and calls
 * them. Public only as far as auto-configuration has to wire it.
 */
@NullMarked
package dev.sluice.listener.internal;

import org.jspecify.annotations.NullMarked;
