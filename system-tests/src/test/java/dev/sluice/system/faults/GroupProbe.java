package dev.sluice.system.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.sluice.EntryId;
import dev.sluice.testbed.RespClient;
import dev.sluice.testbed.ServerProcess;

/** Asks the server itself, not Sluice, about one group on the keys of one stream. */
final class GroupProbe {

	private static final int PAGE = 10_000;

	private final ServerProcess server;

	private final List<String> keys;

	private final String group;

	GroupProbe(ServerProcess server, String stream, int partitions, String group) {
		this.server = server;
		this.group = group;
		this.keys = (partitions == 1) ? List.of(stream)
				: IntStream.range(0, partitions).mapToObj((index) -> stream + ":sluice-p" + index).toList();
	}

	long length() {
		try (RespClient client = this.server.connect()) {
			return this.keys.stream().mapToLong((key) -> client.callLong("XLEN", key)).sum();
		}
	}

	Set<Address> pending() {
		Set<Address> pending = new HashSet<>();
		try (RespClient client = this.server.connect()) {
			for (String key : this.keys) {
				for (Object record : client.callList("XPENDING", key, this.group, "-", "+", Integer.MAX_VALUE)) {
					pending.add(new Address(key, EntryId.of((String) ((List<?>) record).get(0))));
				}
			}
		}
		return pending;
	}

	/**
	 * Describes all that the group has yet to finish. It changes as the group goes on.
	 */
	List<String> unfinished() {
		List<String> unfinished = new ArrayList<>();
		try (RespClient client = this.server.connect()) {
			for (String key : this.keys) {
				Map<Object, Object> state = toMap(client.callList("XINFO", "GROUPS", key).get(0));
				Object position = state.get("last-delivered-id");
				if (!client.callList("XRANGE", key, "(" + position, "+", "COUNT", 1).isEmpty()) {
					unfinished.add(key + " is unread after " + position);
				}
				if (!state.get("pending").equals(0L)) {
					unfinished.add(key + " has " + state.get("pending") + " pending entries");
				}
				Stream.of(helper(key, "retries"), helper(key, "blocked"))
					.filter((helper) -> client.callLong("EXISTS", helper) == 1)
					.forEach((helper) -> unfinished.add(helper + " is not empty"));
			}
		}
		return unfinished;
	}

	/** Gives each entry's address and fields. */
	void readEntries(BiConsumer<Address, Map<Object, Object>> reader) {
		this.keys.forEach((key) -> read(key, reader));
	}

	void readDeadLetters(BiConsumer<Address, Map<Object, Object>> reader) {
		this.keys.forEach((key) -> read(helper(key, "dead"), reader));
	}

	private void read(String key, BiConsumer<Address, Map<Object, Object>> reader) {
		try (RespClient client = this.server.connect()) {
			EntryId last = EntryId.MIN;
			List<Object> page;
			do {
				page = client.callList("XRANGE", key, "(" + last, "+", "COUNT", PAGE);
				for (Object element : page) {
					List<?> entry = (List<?>) element;
					last = EntryId.of((String) entry.get(0));
					reader.accept(new Address(key, last), toMap(entry.get(1)));
				}
			}
			while (page.size() == PAGE);
		}
	}

	private String helper(String key, String kind) {
		return "{" + key + "}:sluice:" + kind + ":" + this.group;
	}

	private static Map<Object, Object> toMap(Object reply) {
		List<?> pairs = (List<?>) reply;
		Map<Object, Object> map = new HashMap<>();
		for (int i = 0; i < pairs.size(); i += 2) {
			map.put(pairs.get(i), pairs.get(i + 1));
		}
		return map;
	}

}
