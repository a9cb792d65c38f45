/**
 * Takes an entry to its method and its result onward: routing, interceptors, advice,
 * arguments, validation, transactions and forwarding. {@code HandlerFactory} is the way
 * in.
 */
@NullMarked
package dev.sluice.listener.internal.call;

import org.jspecify.annotations.NullMarked;
