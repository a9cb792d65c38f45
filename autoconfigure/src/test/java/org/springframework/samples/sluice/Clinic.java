package org.springframework.samples.sluice;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamListener;

/** A listener where Spring's own samples have their classes. */
public class Clinic {

	private final List<String> visits = new CopyOnWriteArrayList<>();

	@StreamListener(stream = "visits", group = "clinic")
	void on(String pet) {
		this.visits.add(pet);
	}

	public List<String> visits() {
		return this.visits;
	}

}
