/**
 * Wires Sluice into a Spring Boot application. The auto-configurations are public only so
 * that they can be excluded or ordered against.
 */
@NullMarked
package dev.sluice.autoconfigure;

import org.jspecify.annotations.NullMarked;
