-- Commit an upload as a dataset. Return {'new', creation time}, {'existing', id} or {error name}.
local record = args.record
local idempotency_index = build_key('idempotency', record.owner, 'datasets')
if record.idempotency then
  local existing_id = redis.call('HGET', idempotency_index, record.idempotency)
  if existing_id then return {'existing', existing_id} end
end
-- Predicting the rows of a request must work when Redis is full.
local error_name = commit_upload(record, args.is_temporary and 'full')
if error_name then return {error_name} end
record.created, record.active = now, 0
set_fields(build_key('dataset', args.id), record)
if record.idempotency then redis.call('HSET', idempotency_index, record.idempotency, args.id) end
if not args.is_temporary then
  redis.call('ZADD', build_key('datasets', record.owner), now_microseconds, args.id)
end
if args.ttl then set_expiry('dataset', args.id, args.ttl * 1000) end
return {'new', now}
