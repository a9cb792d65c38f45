/**
 * The server on the network: a listening socket, connections and their buffers. One Netty
 * event loop does all I/O and runs all commands.
 */
@NullMarked
package dev.sluice.embedded.internal.net;

import org.jspecify.annotations.NullMarked;
