/**
 * What a Micrometer Observation of a send or of a handler knows, and the conventions that
 * name it. Declare a convention as a bean to replace the default one.
 */
@NullMarked
package dev.sluice.observation;

import org.jspecify.annotations.NullMarked;
