package dev.sluice.sample.ledger;

import java.util.List;

import dev.sluice.eventstore.Aggregate;
import dev.sluice.eventstore.EventStore;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Positive;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/accounts/{id}")
class LedgerController {

	private final EventStore store;

	private final Aggregate<Account, AccountEvent> account;

	private final Balances balances;

	LedgerController(EventStore store, Aggregate<Account, AccountEvent> account, Balances balances) {
		this.store = store;
		this.account = account;
		this.balances = balances;
	}

	@PostMapping("/deposits")
	Account deposit(@PathVariable long id, @Valid @RequestBody Amount amount) {
		return this.store
			.execute(this.account, stream(id), (state) -> List.of(new AccountEvent.Deposited(amount.cents())))
			.state();
	}

	/** Of two that race for the same money, the second is decided again, and refused. */
	@PostMapping("/withdrawals")
	Account withdraw(@PathVariable long id, @Valid @RequestBody Amount amount) {
		return this.store.execute(this.account, stream(id), (state) -> state.withdraw(amount.cents())).state();
	}

	/** Answers from the projection, which follows a moment behind. */
	@GetMapping
	Balances.Balance balance(@PathVariable long id) {
		return this.balances.of(stream(id));
	}

	/** With the hash tag that a category with a feed needs on Cluster. */
	private static String stream(long id) {
		return "{account}:" + id;
	}

	record Amount(@Positive @Max(1_000_000_000) long cents) {
	}

}
