package dev.sluice.system.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import dev.sluice.StreamPosition;
import dev.sluice.StreamTemplate;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.admin.RunningListenerTests.Billing;
import dev.sluice.system.admin.RunningListenerTests.Order;

import org.springframework.messaging.Message;

import static dev.sluice.system.admin.FastRetention.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** The examples of docs/admin.md. */
class AdminDocsTests {

	@ServerTest
	void theExamplesReadRedriveAndReplay(TestServer server) {
		Billing billing = new Billing();
		billing.failing = (order) -> order.n() == 1;
		App app = server.app(billing).properties("sluice.listener.retry.max-attempts=1").start();
		StreamAdmin admin = app.bean(StreamAdmin.class);
		app.bean(StreamTemplate.class).sendAll("orders", List.of(new Order(1), new Order(2)));
		eventually(() -> assertThat(admin.deadLetters("orders", "billing", EntryRange.all())).hasSize(1));
		eventually(() -> assertThat(server.pending("orders", "billing")).isZero());
		billing.failing = (order) -> false;

		EntryRange lastHour = EntryRange.all().from(Instant.now().minus(Duration.ofHours(1))).backwards();
		List<Order> newest = admin.read("orders", lastHour, Order.class).limit(20).map(Message::getPayload).toList();
		assertThat(newest).containsExactly(new Order(2), new Order(1));

		admin.moveGroup("orders", "billing", StreamPosition.at(Instant.parse("2020-03-01T08:00:00Z")));

		admin.deadLetters("orders", "billing", EntryRange.all())
			.filter((letter) -> letter.cause().contains("Declined"))
			.toList()
			.forEach((letter) -> admin.redrive("orders", "billing", letter.address()));
		app.bean(StreamTemplate.class).send("orders", new Order(3));
		eventually(() -> assertThat(billing.handled).containsExactlyInAnyOrder(2, 1, 2, 1, 3));
	}

}
