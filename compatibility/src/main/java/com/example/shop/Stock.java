package com.example.shop;

/** The state of an event-sourced aggregate. */
record Stock(int units) {

	Stock apply(Delivered event) {
		return new Stock(this.units + event.units());
	}

	record Delivered(int units) {
	}

}
