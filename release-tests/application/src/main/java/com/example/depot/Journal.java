package com.example.depot;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Records what was handled, in a table that all instances share. */
@Component
class Journal {

	private final JdbcTemplate jdbc;

	private final String instance;

	Journal(JdbcTemplate jdbc, @Value("${depot.instance}") String instance) {
		this.jdbc = jdbc;
		this.instance = instance;
	}

	void record(String listener, Item item, int attempt) {
		record(listener, item.sender(), item.key() + "/" + item.n(), attempt);
	}

	void record(String listener, String sender, String what, int attempt) {
		this.jdbc.update("INSERT INTO handled (instance, listener, sender, what, attempt) VALUES (?, ?, ?, ?, ?)",
				this.instance, listener, sender, what, attempt);
	}

}
