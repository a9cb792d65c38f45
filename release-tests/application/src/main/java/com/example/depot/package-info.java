/**
 * An application that follows the release's manual and uses all that stores something.
 * The upgrade tests steer it through its standard input.
 */
@NullMarked
package com.example.depot;

import org.jspecify.annotations.NullMarked;
