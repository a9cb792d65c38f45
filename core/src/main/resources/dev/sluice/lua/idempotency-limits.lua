-- Gives a stream its limits for XADD IDMP, which a new stream lacks. Setting the same values again forgets nothing.
-- KEYS: stream. ARGV: seconds, size, may create (0 or 1).
if redis.call('EXISTS', KEYS[1]) == 0 then
  if ARGV[3] == '0' then return 0 end
  -- The only way to an empty stream that has used up no ID
  redis.call('XGROUP', 'CREATE', KEYS[1], 'sluice-create', '$', 'MKSTREAM')
  redis.call('XGROUP', 'DESTROY', KEYS[1], 'sluice-create')
end
redis.call('XCFGSET', KEYS[1], 'IDMP-DURATION', ARGV[1], 'IDMP-MAXSIZE', ARGV[2])
return 1
