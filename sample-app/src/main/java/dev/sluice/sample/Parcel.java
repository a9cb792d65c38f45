package dev.sluice.sample;

record Parcel(String customer, String sku, int qty) {
}
