package dev.sluice.system;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once on the embedded server and once on each real server at hand: the
 * binaries that the system property {@code sluice.test.servers} lists, and a container
 * where a local Docker answers.
 *
 * <pre class="code">
 * &#064;ServerTest
 * void anOrderIsBilled(TestServer server, Logs logs) {
 *     App app = server.app(Billing.class).properties("sluice.listener.concurrency=2").start();
 *     server.call("XADD", "orders", "*", "sku", "A-22");
 *     await().until(() -&gt; app.bean(Billing.class).billed.size() == 1);
 *     assertThat(logs.warnings()).isEmpty();
 * }
 * </pre>
 *
 * The test and its {@code @BeforeEach} and {@code @AfterEach} methods may take a
 * {@link TestServer} and {@link Logs}. Servers are shared by the whole run, and each test
 * finds its server empty. Every instance, proxy and connection that the test got from its
 * {@code TestServer} is closed after it.
 * <ul>
 * <li>{@code server.app(A.class, someObject)} takes bean classes and ready beans. Call
 * {@code start()} twice for two instances.</li>
 * <li>{@code FaultProxy proxy = server.proxy()} and {@code .through(proxy)} put a network
 * that can fail between an instance and the server.</li>
 * <li>{@code @ServerTest(also = { CLUSTER, SENTINEL })} adds runs on those topologies,
 * and {@link RealServerTest} leaves out the embedded server.</li>
 * <li>{@code -Dsluice.test.topologies=cluster,sentinel} adds them to every test, and
 * {@code -Dsluice.test.only=valkey,cluster} keeps the runs whose name contains one of
 * those words.</li>
 * </ul>
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(ServerTestExtension.class)
public @interface ServerTest {

	/** Further topologies, made of the first real binary when first needed. */
	Topology[] also() default {};

}
