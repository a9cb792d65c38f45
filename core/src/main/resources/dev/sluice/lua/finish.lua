-- Appends an entry's outputs, if any, then lets the rest of its key go on and acknowledges it.
-- KEYS[7]: the output stream. ARGV[5..]: ref, place or '', and for each output its length and its fields.
local ref, place = ARGV[5], ARGV[6]
if not owns(ref) then return settled(NOT_OWNER, place) end

-- Only the first append can be refused, for the key's type or for memory, so none is ever left behind
local at = 7
while at <= #ARGV do
  local length = tonumber(ARGV[at])
  redis.call('XADD', KEYS[7], '*', unpack(ARGV, at + 1, at + length))
  at = at + length + 1
end
if place ~= '' then leave_queue(place) end
acknowledge(ref)
return settled(DONE, place)
