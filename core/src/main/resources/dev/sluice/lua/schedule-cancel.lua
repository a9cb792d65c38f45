-- Removes a scheduled entry. Returns 1 if this call, or the one that it repeats, found it waiting.
-- KEYS: due times, entries, receipt. ARGV: ID, receipt's life (ms).
if redis.call('ZREM', KEYS[1], ARGV[1]) == 0 then return redis.call('EXISTS', KEYS[3]) end
redis.call('HDEL', KEYS[2], ARGV[1])
redis.call('SET', KEYS[3], '1', 'PX', ARGV[2])
return 1
