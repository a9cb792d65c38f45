/**
 * Joins what each key of a stream reports into the views of its logical name. Not part of
 * the API.
 */
@NullMarked
package dev.sluice.admin.internal;

import org.jspecify.annotations.NullMarked;
