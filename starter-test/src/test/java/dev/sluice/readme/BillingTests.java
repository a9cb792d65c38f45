package dev.sluice.readme;

import dev.sluice.StreamTemplate;
import dev.sluice.test.StreamTester;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest
class BillingTests {

	@Test
	void anOrderIsBilled(@Autowired StreamTemplate streams, @Autowired StreamTester tester,
			@Autowired Billing billing) {
		streams.send("orders", new Order("4711", "A-22", 3));
		tester.awaitHandled("orders", "billing");
		assertThat(billing.billed).containsExactly(new Order("4711", "A-22", 3));
	}

}
