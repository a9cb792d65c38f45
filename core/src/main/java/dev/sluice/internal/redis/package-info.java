/**
 * Connections, commands, scripts, key names and capabilities. The only package that
 * imports Lettuce or asks what the server can do.
 */
@NullMarked
package dev.sluice.internal.redis;

import org.jspecify.annotations.NullMarked;
