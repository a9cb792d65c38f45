/**
 * The wire protocol: requests from bytes, and replies to bytes in RESP2 or RESP3. It
 * knows nothing of what commands mean.
 */
@NullMarked
package dev.sluice.embedded.internal.protocol;

import org.jspecify.annotations.NullMarked;
