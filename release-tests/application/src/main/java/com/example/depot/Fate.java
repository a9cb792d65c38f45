package com.example.depot;

/**
 * What a handler does with an item. The last three strike only in a troubled instance.
 */
public enum Fate {

	FINE, FAILS_ONCE, HANGS, FAILS, DIES

}
