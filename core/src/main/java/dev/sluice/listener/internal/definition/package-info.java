/**
 * What a listener is declared to be: its methods and its options, read from annotations
 * or given in code, and checked against each other.
 */
@NullMarked
package dev.sluice.listener.internal.definition;

import org.jspecify.annotations.NullMarked;
