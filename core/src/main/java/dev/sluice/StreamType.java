package dev.sluice;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a payload class the logical name that is stored in an entry's {@code type} field,
 * in place of its simple class name, and lists the names that it has had. Subclasses do
 * not inherit the name.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface StreamType {

	/** The name, such as {@code order.paid}. By default the simple class name. */
	String value() default "";

	/**
	 * Other names whose entries are read as this class: its former ones, or those that
	 * other producers use. They are never written.
	 */
	String[] aliases() default {};

}
