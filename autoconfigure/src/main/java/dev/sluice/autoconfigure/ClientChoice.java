package dev.sluice.autoconfigure;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.internal.redis.LettuceRedis;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Chooses the Lettuce client: the application's, or else one of its own. */
final class ClientChoice {

	private static final Log logger = LogFactory.getLog(ClientChoice.class);

	private ClientChoice() {
	}

	static LettuceRedis among(ObjectProvider<RedisConnectionFactory> factories,
			ObjectProvider<DataRedisConnectionDetails> allDetails, DataRedisProperties properties) {
		RedisConnectionFactory own = factories.getIfUnique();
		DataRedisConnectionDetails details = allDetails.getIfUnique();
		if (details instanceof EmbeddedConnectionDetails embedded) {
			// The server may have been forced on an application with a factory of its own
			return (own instanceof LettuceConnectionFactory lettuce && embedded.isTargetOf(lettuce))
					? LettuceRedis.of(lettuce)
					: LettuceRedis.owning(PrivateConnectionFactory.create(embedded, new DataRedisProperties()));
		}
		if (own instanceof LettuceConnectionFactory lettuce) {
			return LettuceRedis.of(lettuce);
		}
		if (own == null && factories.stream().findAny().isPresent()) {
			throw new SluiceConfigurationException(
					"There are several RedisConnectionFactory beans, and Sluice cannot tell which server holds the streams.",
					"Mark one of them @Primary.");
		}
		if (details == null) {
			throw new SluiceConfigurationException(
					"Sluice has found neither a LettuceConnectionFactory nor DataRedisConnectionDetails.",
					"Do not exclude DataRedisAutoConfiguration, or declare one of the two as a bean.");
		}
		logger.info("The application's Redis client is not Lettuce, so Sluice opens one of its own "
				+ "to the server that spring.data.redis.* or a service connection names");
		return LettuceRedis.owning(PrivateConnectionFactory.create(details, properties));
	}

}
