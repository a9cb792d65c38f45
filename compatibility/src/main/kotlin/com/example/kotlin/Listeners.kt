package com.example.kotlin

import dev.sluice.StreamListener
import dev.sluice.StreamTemplate
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import kotlinx.coroutines.delay
import org.springframework.boot.CommandLineRunner
import org.springframework.messaging.handler.annotation.Header

data class Parcel(val sku: String, val weight: Int = 1)

class Plain(private val streams: StreamTemplate) : CommandLineRunner {

	private val shipped = CompletableFuture<Pair<Parcel, String?>>()

	@StreamListener(stream = ["parcels"], group = "shipping")
	fun ship(parcel: Parcel, @Header("carrier") carrier: String?) {
		shipped.complete(parcel to carrier)
	}

	override fun run(vararg args: String) {
		streams.send("parcels", mapOf("sku" to "A-22"))
		check(shipped.get(60, TimeUnit.SECONDS) == Parcel("A-22") to null)
	}

}

class Suspending {

	@StreamListener(stream = ["parcels"], group = "shipping")
	suspend fun ship(parcel: Parcel) {
		delay(parcel.weight.toLong())
	}

}
