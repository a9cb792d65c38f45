package dev.sluice.system.listener;

import java.util.List;
import java.util.UUID;

import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.proxy.HibernateProxy;

import static org.assertj.core.api.Assertions.assertThat;

class HibernateProxyTests {

	@ServerTest
	void aLazyReferenceIsSentAsTheEntityBehindIt(TestServer server) {
		Listener listener = new Listener();
		StreamTemplate streams = server.app(listener).start().bean(StreamTemplate.class);
		SessionFactory sessions = server.closeAfterTest(new Configuration().addAnnotatedClass(Vehicle.class)
			.addAnnotatedClass(Truck.class)
			.setProperty("hibernate.connection.url", "jdbc:h2:mem:" + UUID.randomUUID())
			.setProperty("hibernate.hbm2ddl.auto", "create")
			.buildSessionFactory());
		Truck truck = new Truck();
		truck.id = 1;
		truck.axles = 3;
		sessions.inTransaction((session) -> session.persist(truck));

		sessions.inSession((session) -> {
			Vehicle reference = session.getReference(Vehicle.class, 1);
			assertThat(reference).isInstanceOf(HibernateProxy.class).isNotInstanceOf(Truck.class);
			streams.send("vehicles", reference);
			streams.send("fleets", List.of(reference));
		});

		assertThat(listener.seen(1)).singleElement()
			.isExactlyInstanceOf(Truck.class)
			.hasFieldOrPropertyWithValue("axles", 3);
		assertThat(server.entries("vehicles").get(0)).containsEntry("type", "Truck")
			.containsEntry("payload", "{\"axles\":3,\"id\":1}");
		assertThat(server.entries("fleets").get(0)).containsEntry("payload", "[{\"axles\":3,\"id\":1}]");
	}

	@Entity(name = "Vehicle")
	public static class Vehicle {

		@Id
		public int id;

	}

	@Entity(name = "Truck")
	public static class Truck extends Vehicle {

		public int axles;

	}

	static class Listener extends Recorder {

		@StreamListener(stream = "vehicles", group = "g")
		void on(Vehicle vehicle) {
			note(vehicle);
		}

		@StreamListener(stream = "vehicles", group = "g")
		void on(TypesTests.OrderPlaced order) {
			note(order);
		}

	}

}
