package dev.sluice.sample;

import java.time.Duration;

import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Brings each invoice up again when its payment is due, also after a restart. */
@Component
class Reminders {

	private static final Log logger = LogFactory.getLog(Reminders.class);

	private final StreamTemplate streams;

	private final Duration paymentTerm;

	Reminders(StreamTemplate streams, @Value("${sample.payment-term:30s}") Duration paymentTerm) {
		this.streams = streams;
		this.paymentTerm = paymentTerm;
	}

	@StreamListener(stream = "invoices", group = "dunning")
	void schedule(Invoice invoice) {
		this.streams.schedule("reminders", invoice, this.paymentTerm);
	}

	@StreamListener(stream = "reminders", group = "dunning")
	void remind(Invoice invoice) {
		logger.info("Payment is due for " + invoice);
	}

}
