package dev.sluice.autoconfigure;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of the outbox's and the inbox's database.
 *
 * @param initializeSchema On which databases a missing table is created.
 */
@ConfigurationProperties("sluice.jdbc")
record JdbcProperties(@DefaultValue("embedded") Initialization initializeSchema) {

	/** Boot's own enum is in a module that an application without JDBC lacks. */
	enum Initialization {

		/** On every database. */
		ALWAYS,

		/** Only on an embedded database. */
		EMBEDDED,

		/** On none. */
		NEVER

	}

}
