package dev.sluice.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/**
 * Runs on the embedded server from an IDE or Maven, unless {@code spring.data.redis.*}
 * names another. Its jar needs {@code --sluice.embedded.enabled=true} for that.
 */
@SpringBootApplication
public class SampleApplication {

	public static void main(String[] args) {
		SpringApplication.run(SampleApplication.class, args);
	}

}
