/**
 * Lua scripts on LuaJ, made to behave as Redis's Lua 5.1 does. A script reaches nothing
 * but the server's commands, and runs for a limited time.
 */
@NullMarked
package dev.sluice.embedded.internal.script;

import org.jspecify.annotations.NullMarked;
