package com.example.depot;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.expression.ExpressionParser;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/**
 * Takes each line of its input as a call of {@link Commands}, and answers with a line.
 * The log goes to the standard error stream.
 */
@SpringBootApplication
public class DepotApplication {

	public static void main(String[] args) {
		PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
		System.setOut(System.err);
		Commands commands = SpringApplication.run(DepotApplication.class, args).getBean(Commands.class);
		ExpressionParser parser = new SpelExpressionParser();
		try {
			new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines()
				.forEach((call) -> answers.println(parser.parseExpression(call).getValue(commands)));
		}
		catch (RuntimeException | LinkageError ex) {
			ex.printStackTrace();
		}
		// A call has failed, or the test's JVM is gone
		Runtime.getRuntime().halt(1);
	}

}
