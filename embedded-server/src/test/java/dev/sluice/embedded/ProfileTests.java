package dev.sluice.embedded;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class ProfileTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			REDIS_8_10 | XREAD MAXCOUNT 1 STREAMS k 0             | nil
			REDIS_8_8  | XREAD MAXCOUNT 1 STREAMS k 0             | -ERR syntax error
			REDIS_8_8  | XNACK k g FAIL IDS 1 0-1                 | -NOGROUP
			REDIS_7_2  | XNACK k g FAIL IDS 1 0-1                 | -ERR unknown command 'XNACK'
			REDIS_7_2  | XREAD STREAMS k +                        | -ERR Invalid stream ID
			REDIS_7_2  | XTRIM k MINID 0 ACKED                    | -ERR syntax error
			VALKEY_9   | XACKDEL k g IDS 1 0-1                    | -ERR unknown command 'XACKDEL'
			VALKEY_9   | XREADGROUP GROUP g c CLAIM 1 STREAMS k > | -ERR syntax error
			VALKEY_9   | XADD k NOMKSTREAM IDMP p i * f v         | -ERR Invalid stream ID
			VALKEY_9   | HELLO                                    | [server, valkey, version, 9.1.0
			""")
	void aProfileRefusesWhatItsServerLacks(ServerProfile profile, String command, String reply) {
		try (EmbeddedStreamServer server = EmbeddedStreamServer.builder().profile(profile).build().start();
				TestClient client = new TestClient(server)) {
			assertThat(client.call(command)).startsWith(reply);
		}
	}

}
