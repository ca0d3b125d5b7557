-- Return the owner's signing secrets, newest first. args.new_secret becomes the newest if there is
-- none, or if args.overlap_ms is set: the secret that it replaces then stays valid for that long.
local key = build_key('callback_secret', args.owner)
local current = redis.call('GET', key)
if current and args.overlap_ms then
  redis.call('SET', key .. ':previous', current, 'PX', args.overlap_ms)
end
if not current or args.overlap_ms then redis.call('SET', key, args.new_secret) end
return {redis.call('GET', key), redis.call('GET', key .. ':previous') or nil}
