package dev.sluice.system;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.testbed.PostgresProcess;
import org.awaitility.core.ThrowingRunnable;

import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

import static org.awaitility.Awaitility.await;

/** One test's own database, or schema of the shared PostgreSQL. */
public final class TestDatabase {

	private static final AtomicInteger COUNT = new AtomicInteger();

	private final TestServer server;

	private final String url;

	private final JdbcTemplate jdbc;

	TestDatabase(TestServer server, PostgresProcess postgres) {
		String name = "test" + COUNT.incrementAndGet();
		this.server = server;
		this.url = (postgres != null) ? postgres.jdbcUrl() + "&currentSchema=" + name
				: "jdbc:h2:mem:" + name + ";USER=sa;LOCK_TIMEOUT=30000;DB_CLOSE_ON_EXIT=FALSE";
		HikariDataSource pool = server.closeAfterTest(new HikariDataSource());
		pool.setJdbcUrl(this.url);
		pool.setMinimumIdle(1);
		this.jdbc = new JdbcTemplate(pool);
		this.jdbc.execute("CREATE SCHEMA " + name);
	}

	public static void eventually(ThrowingRunnable assertion) {
		await().atMost(Duration.ofSeconds(30))
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(10))
			.untilAsserted(assertion);
	}

	/** Returns {@code h2} or {@code postgresql}. */
	public String platform() {
		return this.url.split(":", -1)[1];
	}

	public String url() {
		return this.url;
	}

	public JdbcTemplate jdbc() {
		return this.jdbc;
	}

	/** Counts the rows of a table, which a {@code WHERE} clause may follow. */
	public long count(String table) {
		return this.jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Long.class);
	}

	/** Describes an instance on this database and the test's server. */
	public AppBuilder app(Object... beans) {
		return this.server.app(beans)
			.autoConfigurations(DataSourceAutoConfiguration.class, JdbcTemplateAutoConfiguration.class,
					DataSourceTransactionManagerAutoConfiguration.class, TransactionAutoConfiguration.class)
			.properties("spring.datasource.url=" + this.url, "spring.datasource.hikari.minimum-idle=1",
					"sluice.jdbc.initialize-schema=always");
	}

}
