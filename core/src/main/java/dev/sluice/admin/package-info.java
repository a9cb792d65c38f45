/**
 * Looking into streams and mending them: views of groups and consumers, ranges of
 * entries, replay, and dead letters. Start at {@link dev.sluice.admin.StreamAdmin}.
 */
@NullMarked
package dev.sluice.admin;

import org.jspecify.annotations.NullMarked;
