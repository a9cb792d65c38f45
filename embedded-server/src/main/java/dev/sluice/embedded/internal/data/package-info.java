/**
 * The data that the server holds: databases, their keys and every type of value. Nothing
 * here knows the protocol, and nothing is thread-safe: the server's one thread owns it.
 */
@NullMarked
package dev.sluice.embedded.internal.data;

import org.jspecify.annotations.NullMarked;
