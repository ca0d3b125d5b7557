-- Record the outcome of a callback's attempt. With args.delay_ms, schedule another; else delete it.
local callback = load_record('callback', args.id, nil, {'owner', 'attempts', 'bytes'})
if not callback or tonumber(callback.attempts) ~= args.attempts then return end
local job_key = build_key('job', args.id)
if redis.call('EXISTS', job_key) == 1 then redis.call('HSET', job_key, 'callback', args.state) end
if args.delay_ms then
  redis.call('ZADD', build_key('callbacks'), now + args.delay_ms, args.id)
else
  redis.call('ZREM', build_key('callbacks'), args.id)
  redis.call('UNLINK', callback.key)
  add_usage(callback.owner, 'bytes', -callback.bytes)
end
