package dev.sluice.embedded.internal.engine;

/** The server to imitate. */
public enum Dialect {

	REDIS_7_2("7.2.11", 702), REDIS_8_8("8.8.0", 808), REDIS_8_10("8.10.0", 810), VALKEY_9("9.1.0", 702);

	private final String version;

	private final int redisLevel;

	Dialect(String version, int redisLevel) {
		this.version = version;
		this.redisLevel = redisLevel;
	}

	public String version() {
		return this.version;
	}

	/** The version of Redis that it claims to be compatible with. */
	public String redisVersion() {
		return isValkey() ? "7.2.4" : this.version;
	}

	public boolean isValkey() {
		return this == VALKEY_9;
	}

	/** Whether it has what that release of Redis added. Valkey parted at 7.2. */
	public boolean since(int major, int minor) {
		return this.redisLevel >= major * 100 + minor;
	}

}
