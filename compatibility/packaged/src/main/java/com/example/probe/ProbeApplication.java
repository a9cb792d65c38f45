package com.example.probe;

import dev.sluice.autoconfigure.SluiceEmbeddedServerAutoConfiguration;
import dev.sluice.embedded.EmbeddedStreamServer;
import org.jspecify.annotations.NullMarked;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Tells whether the embedded server has started. It has no Redis client, which would dial
 * whatever listens on this machine's port 6379.
 */
@NullMarked
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration(SluiceEmbeddedServerAutoConfiguration.class)
public class ProbeApplication {

	public static void main(String[] args) {
		try (ConfigurableApplicationContext context = SpringApplication.run(ProbeApplication.class, args)) {
			System.out.println("Embedded servers: " + context.getBeansOfType(EmbeddedStreamServer.class).size());
		}
	}

}
