/**
 * Controls listeners at run time, and lets an application take part in their work. What
 * an annotation declares can also be registered here in code.
 */
@NullMarked
package dev.sluice.listener;

import org.jspecify.annotations.NullMarked;
