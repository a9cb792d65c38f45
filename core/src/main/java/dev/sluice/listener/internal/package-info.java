/**
 * The registry of listeners, and what fills it from the beans. Public only as far as
 * auto-configuration has to wire it.
 */
@NullMarked
package dev.sluice.listener.internal;

import org.jspecify.annotations.NullMarked;
