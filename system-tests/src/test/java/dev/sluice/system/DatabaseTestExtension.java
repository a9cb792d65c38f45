package dev.sluice.system;

import java.util.List;
import java.util.stream.Stream;

import dev.sluice.testbed.PostgresProcess;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Turns a {@link DatabaseTest} into one run for each database. */
final class DatabaseTestExtension implements TestTemplateInvocationContextProvider {

	@Override
	public boolean supportsTestTemplate(ExtensionContext context) {
		return true;
	}

	@Override
	public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
		List<SharedServer> servers = ServerTestExtension.servers(context)
			.all()
			.filter((server) -> server.topology() == Topology.STANDALONE)
			.toList();
		Run onH2 = new Run(servers.get(0), null);
		if (!PostgresProcess.isAvailable()) {
			return Stream.of(onH2);
		}
		PostgresProcess postgres = context.getRoot()
			.getStore(ExtensionContext.Namespace.GLOBAL)
			.computeIfAbsent(PostgresProcess.class, (type) -> PostgresProcess.start(), PostgresProcess.class);
		return Stream.of(onH2, new Run(servers.get(Math.min(1, servers.size() - 1)), postgres));
	}

	private static final class Run implements TestTemplateInvocationContext, ParameterResolver {

		private final ServerTestExtension.Run serverRun;

		private final PostgresProcess postgres;

		private TestDatabase database;

		Run(SharedServer server, PostgresProcess postgres) {
			this.serverRun = new ServerTestExtension.Run(server);
			this.postgres = postgres;
		}

		@Override
		public String getDisplayName(int invocationIndex) {
			return ((this.postgres != null) ? "PostgreSQL and " : "H2 and ") + this.serverRun.server().name();
		}

		@Override
		public List<Extension> getAdditionalExtensions() {
			return List.of(this.serverRun, this);
		}

		@Override
		public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
			return parameter.getParameter().getType() == TestDatabase.class;
		}

		@Override
		public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
			if (this.database == null) {
				this.database = new TestDatabase(this.serverRun.server(), this.postgres);
			}
			return this.database;
		}

	}

}
