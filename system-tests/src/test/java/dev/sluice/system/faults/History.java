package dev.sluice.system.faults;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.sluice.EntryId;

/**
 * All that happened in one run: what the journals say, and what the server held at the
 * end. The maps are by job number.
 *
 * @param confirmed the IDs that the producer was given
 * @param entries the entries of the stream
 * @param runs the handler's calls, in the order of their starts
 * @param deadLetters a number for each dead letter
 * @param unfinished what the group had not finished when it stopped moving
 */
record History(Workload workload, Map<Long, List<EntryId>> confirmed, Map<Long, List<Address>> entries,
		Map<Long, List<Run>> runs, List<Long> deadLetters, List<String> unfinished, List<Fault> faults) {

	List<Address> entriesOf(long job) {
		return this.entries.getOrDefault(job, List.of());
	}

	List<Run> runsOf(long job) {
		return this.runs.getOrDefault(job, List.of());
	}

	Stream<Run> allRuns() {
		return this.runs.values().stream().flatMap(List::stream);
	}

}
