package dev.sluice.embedded;

/**
 * The server that an {@link EmbeddedStreamServer} imitates. Each profile refuses the
 * commands and options that its server lacks, in that server's words. More may be added.
 */
public enum ServerProfile {

	/** Redis 8.10, the default: 8.8 with MAXCOUNT and MAXSIZE on reads. */
	REDIS_8_10,

	/** Redis 8.8: has XNACK, CLAIM, idempotent XADD, XDELEX and XACKDEL. */
	REDIS_8_8,

	/** Redis 7.2: has none of the stream features of Redis 8. */
	REDIS_7_2,

	/** Valkey 9.1: has the stream features of Redis 7.2. */
	VALKEY_9

}
