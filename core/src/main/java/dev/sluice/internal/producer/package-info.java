/**
 * Sending: routing to partitions, batching, retries within a deadline and durability,
 * with sends that wait for a commit or for a time.
 */
@NullMarked
package dev.sluice.internal.producer;

import org.jspecify.annotations.NullMarked;
