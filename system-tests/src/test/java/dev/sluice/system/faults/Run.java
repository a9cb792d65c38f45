package dev.sluice.system.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One call of the handler.
 *
 * @param end {@link Long#MAX_VALUE} if its process was killed first
 */
record Run(long job, String process, int thread, int attempt, long start, long end, Result result) {

	/** Pairs the starts and the ends in a consumer's journal. */
	static List<Run> of(String process, Stream<Journal.Line> journal) {
		List<Run> runs = new ArrayList<>();
		// The detail names the attempt and the thread
		Map<String, Journal.Line> open = new HashMap<>();
		journal.forEach((line) -> {
			if (line.event().equals(ConsumerApplication.STARTED)) {
				open.put(line.detail(), line);
			}
			else {
				runs.add(of(process, open.remove(line.detail()), line.time(),
						line.event().equals(ConsumerApplication.FAILED) ? Result.FAILED : Result.SUCCEEDED));
			}
		});
		open.values().forEach((start) -> runs.add(of(process, start, Long.MAX_VALUE, Result.KILLED)));
		return runs;
	}

	private static Run of(String process, Journal.Line start, long end, Result result) {
		String[] detail = start.detail().split(" ", 2);
		return new Run(start.subject(), process, Integer.parseInt(detail[1]), Integer.parseInt(detail[0]), start.time(),
				end, result);
	}

	enum Result {

		SUCCEEDED, FAILED, KILLED

	}

}
