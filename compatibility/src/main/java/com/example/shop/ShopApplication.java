package com.example.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

@SpringBootApplication
public class ShopApplication {

	// No System.exit: a thread that Sluice leaves behind must show as a JVM that does not end
	public static void main(String[] args) throws Exception {
		try (ConfigurableApplicationContext context = SpringApplication.run(ShopApplication.class, args)) {
			Linkage.check();
			new Scenario(context).run();
		}
	}

}
