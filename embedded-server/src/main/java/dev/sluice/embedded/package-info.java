/**
 * A Redis-protocol server in pure Java, for development and tests. Start it with
 * {@link dev.sluice.embedded.EmbeddedStreamServer} and connect with any client.
 */
@NullMarked
package dev.sluice.embedded;

import org.jspecify.annotations.NullMarked;
