package dev.sluice.sample.ledger;

import dev.sluice.eventstore.Aggregate;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class LedgerConfiguration {

	@Bean
	Aggregate<Account, AccountEvent> account() {
		return Aggregate.of(Account.class, AccountEvent.class, () -> new Account(0), Account::apply)
			.withSnapshotsEvery(100);
	}

}
