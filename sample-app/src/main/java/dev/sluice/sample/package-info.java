/**
 * An order pipeline: orders come in over HTTP or from any Redis client, and two groups,
 * billing and shipping, each get every one of them.
 */
@NullMarked
package dev.sluice.sample;

import org.jspecify.annotations.NullMarked;
