package dev.sluice;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Numbers the shapes that a payload, an event or an aggregate's state has had. A class
 * without it has revision 1. An entry is read only as a class of its own revision, so
 * each raise needs an {@code Upcaster}. Raising a state's revision discards its cached
 * snapshots. Subclasses do not inherit the number.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Revision {

	/** The revision, from 1. */
	int value();

}
