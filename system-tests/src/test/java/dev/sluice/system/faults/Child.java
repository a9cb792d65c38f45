package dev.sluice.system.faults;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;

import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;

/**
 * The main class of a {@link Node}: it runs a Spring Boot application, with a
 * {@link Journal} bean and with no life beyond the test's.
 */
final class Child {

	static final String READY = "The application is ready";

	private Child() {
	}

	/** Takes the application's class, the journal's path, and then Boot's arguments. */
	public static void main(String[] args) throws Exception {
		Journal journal = new Journal(Path.of(args[1]));
		Thread lifeline = new Thread(Child::haltWithParent, "lifeline");
		lifeline.setDaemon(true);
		lifeline.start();
		SpringApplication application = new SpringApplication(Class.forName(args[0]));
		ApplicationContextInitializer<GenericApplicationContext> journalBean = (context) -> context
			.registerBean(Journal.class, () -> journal);
		application.addInitializers(journalBean);
		application.run(Arrays.copyOfRange(args, 2, args.length));
		System.out.println(READY);
		lifeline.join();
	}

	private static void haltWithParent() {
		try {
			System.in.transferTo(OutputStream.nullOutputStream());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		finally {
			Runtime.getRuntime().halt(1);
		}
	}

}
