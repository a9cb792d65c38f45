package com.example.depot;

/** The {@code n}th item of its key, sent by the instance {@code sender}. */
record Item(String key, int n, Fate fate, String sender) {
}
