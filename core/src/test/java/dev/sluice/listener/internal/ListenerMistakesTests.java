package dev.sluice.listener.internal;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import dev.sluice.Acknowledgment;
import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamListener;
import dev.sluice.StreamType;
import dev.sluice.listener.ListenerFilter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.scheduling.annotation.Async;
import org.springframework.validation.annotation.Validated;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class ListenerMistakesTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			noGroup                | names no group
			groupAndBroadcast      | both a group and broadcast
			noStream               | Name at least one stream
			unresolved             | ${missing}' cannot be resolved
			unresolvedHeader       | ${tenant.header}' cannot be resolved
			unexpandedName         | gives '$(POD_NAME)', with a placeholder
			retryingWithoutAcks    | sets retry.max-attempts, but with ack-mode none
			negativeConcurrency    | concurrency is '-1', which is not allowed. Set it to a whole number from 1
			unknownMode            | one of auto, manual, none
			reservedConsumer       | reserved 'sluice-'
			twoPayloads            | two parameters that could be the payload
			manualWithoutParameter | no Acknowledgment parameter
			nothingToAcknowledge   | ack-mode none leaves nothing to acknowledge
			manualBroadcast        | acknowledges nothing
			retryingBroadcast      | no leases or retries
			orderedBroadcast       | has ordering key, but a broadcast
			orderedWithoutAcks     | has ordering key, but with ack-mode none
			orderedWithoutClaims   | Set claim.policy to auto
			holdingWithoutOrder    | keeps no order by key
			ownWithoutName         | Set consumer-name
			crossedDelays          | above its retry.max-delay
			sizeWithoutBatch       | sets batch.size but takes no batch
			headerInBatch          | Take List<Message<T>>
			listPayloadWithoutList | takes no List
			unknownFilter          | no ListenerFilter bean
			noValidator            | spring-boot-starter-validation
			plainFuture            | Return a CompletableFuture
			fireAndForget          | acknowledged before they are handled
			sendingNothing         | returns nothing
			sendingABatch          | no result can be tied
			sendingByHand          | acknowledges by hand
			sendingTwice           | Name exactly one
			typeOutsideFamily      | are named [Paid]
			overlapping            | wants the type 'Paid'
			undecided              | does not say which entries it wants
			twoForAnyType          | takes entries of any type, and so does
			sharedAlias            | wants the type 'Paid'
			disagreeing            | sets concurrency to
			sharedBatch            | List of a sealed interface
			competing              | take entries from the other
			sameId                 | has the same id
			""")
	void aMistakeIsRefusedWithItsMethodAndItsReason(String method, String reason) {
		assertThatExceptionOfType(SluiceConfigurationException.class)
			.isThrownBy(() -> new Assembler().assemble(new Mistakes(), method))
			.withMessageContainingAll("Mistakes." + method + "(", reason);
	}

	sealed interface Event {

	}

	record Paid(int amount) implements Event {
	}

	@StreamType(aliases = "Paid")
	record Settled(int amount) {
	}

	static class Mistakes {

		@StreamListener(stream = "s")
		void noGroup(String text) {
		}

		@StreamListener(stream = "s", group = "g", broadcast = true)
		void groupAndBroadcast(String text) {
		}

		@StreamListener(stream = {}, group = "g")
		void noStream(String text) {
		}

		@StreamListener(stream = "${missing}", group = "g")
		void unresolved(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		void unresolvedHeader(String text, @Header("${tenant.header}") String tenant) {
		}

		@StreamListener(stream = "s", group = "g", consumerName = "$(POD_NAME)")
		void unexpandedName(String text) {
		}

		@StreamListener(stream = "s", group = "g", ackMode = "none", maxAttempts = "3")
		void retryingWithoutAcks(String text) {
		}

		@StreamListener(stream = "s", group = "g", concurrency = "-1")
		void negativeConcurrency(String text) {
		}

		@StreamListener(stream = "s", group = "g", ackMode = "batch")
		void unknownMode(String text) {
		}

		@StreamListener(stream = "s", group = "g", consumerName = "sluice-waiting")
		void reservedConsumer(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		void twoPayloads(Paid paid, String tenant) {
		}

		@StreamListener(stream = "s", group = "g", ackMode = "manual")
		void manualWithoutParameter(String text) {
		}

		@StreamListener(stream = "s", group = "g", ackMode = "none")
		void nothingToAcknowledge(Acknowledgment acknowledgment) {
		}

		@StreamListener(stream = "s", broadcast = true, ackMode = "manual")
		void manualBroadcast(String text) {
		}

		@StreamListener(stream = "s", broadcast = true, maxAttempts = "3")
		void retryingBroadcast(String text) {
		}

		@StreamListener(stream = "s", broadcast = true, ordering = "key")
		void orderedBroadcast(String text) {
		}

		@StreamListener(stream = "s", group = "g", ordering = "key", ackMode = "none")
		void orderedWithoutAcks(String text) {
		}

		@StreamListener(stream = "s", group = "g", ordering = "key", claimPolicy = "none")
		void orderedWithoutClaims(String text) {
		}

		@StreamListener(stream = "s", group = "g", onExhausted = "hold-key")
		void holdingWithoutOrder(String text) {
		}

		@StreamListener(stream = "s", group = "g", claimPolicy = "own")
		void ownWithoutName(String text) {
		}

		@StreamListener(stream = "s", group = "g", retryInitialDelay = "2m", retryMaxDelay = "1m")
		void crossedDelays(String text) {
		}

		@StreamListener(stream = "s", group = "g", batchSize = "5")
		void sizeWithoutBatch(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		void headerInBatch(List<Paid> paid, @Header String tenant) {
		}

		@StreamListener(stream = "s", group = "g", listPayload = true)
		void listPayloadWithoutList(String text) {
		}

		@StreamListener(stream = "s", group = "g", filter = "missing")
		void unknownFilter(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		void noValidator(@Validated Paid paid) {
		}

		@StreamListener(stream = "s", group = "g")
		Future<String> plainFuture(String text) {
			return CompletableFuture.completedFuture(null);
		}

		@StreamListener(stream = "s", group = "g")
		@Async
		void fireAndForget(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		@SendTo("out")
		CompletableFuture<Void> sendingNothing(String text) {
			return CompletableFuture.completedFuture(null);
		}

		@StreamListener(stream = "s", group = "g")
		@SendTo("out")
		String sendingABatch(List<String> texts) {
			return "";
		}

		@StreamListener(stream = "s", group = "g")
		@SendTo("out")
		String sendingByHand(Acknowledgment acknowledgment) {
			return "";
		}

		@StreamListener(stream = "s", group = "g")
		@SendTo({ "a", "b" })
		String sendingTwice(String text) {
			return "";
		}

		@StreamListener(stream = "s", group = "g", types = "Payed")
		void typeOutsideFamily(Event event) {
		}

		@StreamListener(stream = "s", group = "g")
		void overlapping(Event event) {
		}

		@StreamListener(stream = "s", group = "g")
		void overlapping(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g")
		void twoForAnyType(String text) {
		}

		@StreamListener(stream = "s", group = "g", types = "*")
		void twoForAnyType(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g")
		void sharedAlias(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g")
		void sharedAlias(Settled settled) {
		}

		@StreamListener(stream = "s", group = "g")
		void undecided(int number) {
		}

		@StreamListener(stream = "s", group = "g")
		void undecided(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g", concurrency = "2", types = "a")
		void disagreeing(String text) {
		}

		@StreamListener(stream = "s", group = "g", concurrency = "3")
		void disagreeing(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g")
		void sharedBatch(List<Event> events) {
		}

		@StreamListener(stream = "s", group = "g", types = "a")
		void sharedBatch(String text) {
		}

		@StreamListener(stream = "s", group = "g")
		void competing(String text) {
		}

		@StreamListener(stream = { "s", "t" }, group = "g")
		void competing(Paid paid) {
		}

		@StreamListener(stream = "s", group = "g", id = "x")
		void sameId(String text) {
		}

		@StreamListener(stream = "t", group = "g", id = "x")
		void sameId(Paid paid) {
		}

	}

}
