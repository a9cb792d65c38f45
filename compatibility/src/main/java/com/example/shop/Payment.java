package com.example.shop;

sealed interface Payment {

	record Paid(int amount) implements Payment {
	}

	record Refunded(int amount) implements Payment {
	}

}
