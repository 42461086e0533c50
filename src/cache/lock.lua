-- KEYS: members' locks. ARGV: lifetime in ms, then a token for each. Gives 1 for each lock that it took.
local taken = {}
for i, key in ipairs(KEYS) do
  taken[i] = redis.call('SET', key, ARGV[i + 1], 'NX', 'PX', ARGV[1]) and 1 or 0
end
return taken
