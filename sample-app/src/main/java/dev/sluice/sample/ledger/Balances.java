package dev.sluice.sample.ledger;

import java.util.Map;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;

import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/** A projection of the feed: a hash for each account, with its balance and version. */
@Component
class Balances {

	private final HashOperations<String, String, String> hashes;

	Balances(StringRedisTemplate redis) {
		this.hashes = redis.opsForHash();
	}

	@StreamListener(stream = "account", group = "balances", ordering = "key", onExhausted = "hold-key")
	void project(AccountEvent event, @Header(StreamHeaders.KEY) String account,
			@Header(StreamHeaders.EVENT_VERSION) long version) {
		Balance before = of(account);
		// An event can be delivered twice
		if (version > before.version()) {
			this.hashes.putAll("balance:" + account,
					Map.of("cents", Long.toString(before.cents() + event.change()), "version", Long.toString(version)));
		}
	}

	Balance of(String account) {
		Map<String, String> row = this.hashes.entries("balance:" + account);
		return new Balance(Long.parseLong(row.getOrDefault("cents", "0")),
				Long.parseLong(row.getOrDefault("version", "0")));
	}

	record Balance(long cents, long version) {
	}

}
