package dev.sluice.readme;

record Order(String customer, String sku, int qty) {
}
