-- KEYS: members' locks. ARGV: a token for each. Releases those that still hold their token.
for i, key in ipairs(KEYS) do
  if redis.call('GET', key) == ARGV[i] then
    redis.call('DEL', key)
  end
end
