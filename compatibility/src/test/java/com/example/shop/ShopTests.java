package com.example.shop;

import dev.sluice.StreamTemplate;
import dev.sluice.test.StreamTester;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest
class ShopTests {

	@Test
	void theTestStarterNeedsNoRedis(@Autowired StreamTemplate streams, @Autowired StreamTester tester) {
		streams.send("orders", new Order("4711", 3));
		tester.awaitHandled("orders", "billing");
		assertThat(tester.sent("invoices", String.class)).containsExactly("4711");
	}

}
