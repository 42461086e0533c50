-- KEYS: a status's key and its member's lock, for each status.
-- ARGV: lifetime in ms, channel, node; then, for each status, its line and the lock token to release (or '').
local lifetime, lines = ARGV[1], { ARGV[3] }
for i = 1, #KEYS, 2 do
  local line, token = ARGV[i + 3], ARGV[i + 4]
  local cached = redis.call('GET', KEYS[i])
  if not cached or tonumber(string.match(cached, '^%d+')) <= tonumber(string.match(line, '^%d+')) then
    redis.call('SET', KEYS[i], line, 'PX', lifetime)
  end
  if token ~= '' and redis.call('GET', KEYS[i + 1]) == token then
    redis.call('DEL', KEYS[i + 1])
  end
  lines[#lines + 1] = line
end
if ARGV[2] ~= '' then
  redis.call('PUBLISH', ARGV[2], table.concat(lines, '\n'))
end
