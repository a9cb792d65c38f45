/**
 * The sends of a transaction that were left staged, and how an application tells what
 * became of it.
 */
@NullMarked
package dev.sluice.transaction;

import org.jspecify.annotations.NullMarked;
