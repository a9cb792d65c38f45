/**
 * The commands around streams: connections, the server, keys and the everyday data types.
 * Each class holds one family, and adds its own rows to the command table.
 */
@NullMarked
package dev.sluice.embedded.internal.command;

import org.jspecify.annotations.NullMarked;
