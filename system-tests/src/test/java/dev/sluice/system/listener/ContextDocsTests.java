package dev.sluice.system.listener;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.SendInterceptor;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerAdvice;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.MessageBuilder;

import static dev.sluice.system.listener.Recorder.entries;
import static org.assertj.core.api.Assertions.assertThat;

class ContextDocsTests {

	@Test
	void theJavaOfThePageIsTheCodeOfThisTest() throws IOException {
		String source = Files.readString(Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java"));
		Matcher examples = Pattern.compile("(?s)```java(.*?)```")
			.matcher(Files.readString(Path.of("../docs/context.md")));
		assertThat(examples.results()).isNotEmpty()
			.allSatisfy((example) -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
	}

	@ServerTest
	void aTenantTravelsFromTheSendersThreadThroughEachListener(TestServer server) {
		App app = server.app(Examples.class).start();
		for (String tenant : List.of("acme", "zeta", "acme")) {
			Tenant.CURRENT.set(tenant);
			try {
				app.bean(StreamTemplate.class).send("orders", "order");
			}
			finally {
				Tenant.CURRENT.remove();
			}
		}

		assertThat(entries(server, "invoices", 3)).extracting((entry) -> entry.get("tenant"))
			.containsExactly("acme", "zeta", "acme");
		assertThat(app.bean(Examples.class).seen(3)).containsExactlyInAnyOrder("acme", "zeta", "acme");
	}

	static final class Tenant {

		static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

	}

	@Configuration(proxyBeanMethods = false)
	static class Examples extends Recorder {

		@Bean
		ListenerAdvice tenantScope() {
			return (call) -> {
				Tenant.CURRENT.set((String) call.header("tenant"));
				try {
					call.proceed();
				}
				finally {
					Tenant.CURRENT.remove();
				}
			};
		}

		@Bean
		SendInterceptor tenantHeader() {
			return (stream, message) -> MessageBuilder.fromMessage(message)
				.setHeaderIfAbsent("tenant", Tenant.CURRENT.get())
				.build();
		}

		@SendTo("invoices")
		@StreamListener(stream = "orders", group = "invoicing", propagateHeaders = "tenant")
		CompletableFuture<String> invoice(String order) {
			return CompletableFuture.completedFuture("invoice");
		}

		@StreamListener(stream = "invoices", group = "archive", batchGroupBy = "tenant")
		void archive(List<String> invoices) {
			save(Tenant.CURRENT.get(), invoices);
		}

		private void save(String tenant, List<String> invoices) {
			invoices.forEach((invoice) -> note(tenant));
		}

	}

}
