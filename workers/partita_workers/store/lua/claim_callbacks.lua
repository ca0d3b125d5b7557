-- Lease up to args.max_count callbacks that are due. Return the fields of each, as a flat list.
local schedule_key, claimed = build_key('callbacks'), {}
local ids = redis.call('ZRANGE', schedule_key, '-inf', now, 'BYSCORE', 'LIMIT', 0, args.max_count)
for index, id in ipairs(ids) do
  redis.call('ZADD', schedule_key, now + args.lease_ms, id)
  redis.call('HINCRBY', build_key('callback', id), 'attempts', 1)
  claimed[index] = redis.call('HGETALL', build_key('callback', id))
end
return claimed
