package dev.sluice.system.operations;

import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;

/** A whole web application with Actuator, on loopback and on an embedded server. */
final class WebApp implements AutoCloseable {

	/** Auto-configurations that are on the class path, and off unless a test asks. */
	private static final List<String> FEATURES = List.of("jdbc", "sql", "validation", "security", "tracing",
			"opentelemetry", "prometheus");

	private final HttpClient client = HttpClient.newBuilder()
		.version(HttpClient.Version.HTTP_1_1)
		.cookieHandler(new CookieManager())
		.build();

	private final ConfigurableApplicationContext context;

	WebApp(WebApplicationType type, Set<String> features, List<Class<?>> beans, String... properties) {
		String excluded = ImportCandidates.load(AutoConfiguration.class, null)
			.getCandidates()
			.stream()
			.filter((name) -> FEATURES.stream()
				.anyMatch((feature) -> !features.contains(feature) && name.contains("." + feature + "."))
					|| (type == WebApplicationType.REACTIVE && name.contains(".tomcat.")))
			.collect(Collectors.joining(","));
		this.context = new SpringApplicationBuilder(Base.class).sources(beans.toArray(Class<?>[]::new))
			.web(type)
			.registerShutdownHook(false)
			.properties("spring.autoconfigure.exclude=" + excluded, "spring.main.banner-mode=off",
					"spring.config.name=none", "server.address=127.0.0.1", "server.port=0", "server.shutdown=immediate",
					"management.endpoints.web.exposure.include=sluice,health,prometheus",
					"spring.security.user.name=ann", "spring.security.user.password=open")
			.properties(properties)
			.run();
	}

	<T> T bean(Class<T> type) {
		return this.context.getBean(type);
	}

	/** Returns an address on the application's port. */
	String url(String path) {
		return "http://127.0.0.1:" + this.context.getEnvironment().getProperty("local.server.port") + path;
	}

	/** Returns an address on the management port. */
	String managementUrl(String path) {
		return "http://127.0.0.1:" + this.context.getEnvironment().getProperty("local.management.port") + path;
	}

	Response get(String path, String... headers) {
		return send("GET", url(path), "", headers);
	}

	Response post(String path, Map<String, String> body, String... headers) {
		return send("POST", url(path), JsonMapper.shared().writeValueAsString(body),
				Stream.concat(Stream.of("Content-Type", "application/json"), Stream.of(headers))
					.toArray(String[]::new));
	}

	Response send(String method, String url, String body, String... headers) {
		HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
			.method(method, BodyPublishers.ofString(body));
		for (int i = 0; i < headers.length; i += 2) {
			request.header(headers[i], headers[i + 1]);
		}
		return new Response(this.client.sendAsync(request.build(), BodyHandlers.ofString()).join());
	}

	@Override
	public void close() {
		this.context.close();
	}

	record Response(HttpResponse<String> http) {

		int status() {
			return this.http.statusCode();
		}

		String body() {
			return this.http.body();
		}

		JsonNode json() {
			return JsonMapper.shared().readTree(body());
		}

		String header(String name) {
			return this.http.headers().firstValue(name).orElse("");
		}

	}

	@EnableAutoConfiguration
	static class Base {

	}

}
