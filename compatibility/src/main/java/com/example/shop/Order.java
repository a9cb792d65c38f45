package com.example.shop;

record Order(String customer, int qty) {
}
