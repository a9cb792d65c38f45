package dev.sluice.autoconfigure.operations;

/** A group that exists, on a stream that this application uses. */
record GroupName(String stream, String group) {
}
