-- Return the entries whose objects may be deleted now, newest first. A backup suspends deletion.
if redis.call('EXISTS', build_key('backup')) == 1 then return {} end
return redis.call('ZRANGE', build_key('garbage'), now, '-inf', 'BYSCORE', 'REV',
  'LIMIT', 0, args.max_count)
