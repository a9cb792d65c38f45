package dev.sluice.sample.ledger;

import java.util.List;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

record Account(long balance) {

	Account apply(AccountEvent event) {
		return new Account(Math.addExact(this.balance, event.change()));
	}

	List<AccountEvent> withdraw(long cents) {
		if (cents > this.balance) {
			throw new ResponseStatusException(HttpStatus.CONFLICT, "Insufficient funds");
		}
		return List.of(new AccountEvent.Withdrawn(cents));
	}

}
