package dev.sluice.embedded.internal.data;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import dev.sluice.embedded.internal.data.SortedSetValue.Member;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SortedSetValueTests {

	@Test
	void ranksAndRangesAgreeWithASortedListThroughRandomChanges() {
		Random random = new Random(1);
		SortedSetValue set = new SortedSetValue();
		Map<Bytes, Member> model = new HashMap<>();
		for (int i = 0; i < 3000; i++) {
			Member member = new Member(Bytes.of("m" + random.nextInt(300)), random.nextInt(50));
			if (random.nextInt(3) == 0) {
				assertThat(set.remove(member.name())).isEqualTo(model.remove(member.name()) != null);
			}
			else {
				set.put(member.name(), member.score());
				model.put(member.name(), member);
			}
			List<Member> sorted = model.values().stream().sorted().toList();
			int from = set.countWhile((other) -> other.score() < member.score());
			assertThat(set.range(from, set.size()))
				.isEqualTo(sorted.stream().filter((other) -> other.score() >= member.score()).toList());
		}
	}

}
