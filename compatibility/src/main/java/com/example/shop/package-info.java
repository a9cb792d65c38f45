/** An application that uses each part of Sluice once, and fails if one does not work. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
