package dev.sluice.sample;

record Invoice(String customer, long cents) {
}
