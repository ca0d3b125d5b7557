-- Record and enqueue a job. Return {'new', creation time}, {'existing', id} or {error name}.
local record = args.record
local owner = record.owner
if record.idempotency then
  local existing_id = redis.call('HGET', build_key('idempotency', owner), record.idempotency)
  if existing_id then return {'existing', existing_id} end
end
local dataset = record.dataset and load_dataset(record.dataset, owner)
if record.dataset and not dataset then return {'no_dataset'} end
if record.kind == 'select' and not load_job(record.parent, owner) then return {'no_parent'} end
local version_key = record.model_version and build_key('model_version', record.model_version)
if version_key and redis.call('EXISTS', version_key) == 0 then return {'no_model'} end

-- A query with a small reply reserves nothing, so that results can be read when the store is full.
local reserved_bytes, reserved_redis_bytes = get_reservation(record)
local record_bytes = record.bytes + (record.annotation_bytes or 0)
if record.kind ~= 'query' or reserved_bytes > 0 then
  local exceeded_limit = find_exceeded_limit(
    owner, record_bytes + reserved_bytes, record_bytes + reserved_redis_bytes)
  if exceeded_limit then return {exceeded_limit} end
end
if record.kind ~= 'query'
  and redis.call('ZCARD', build_key('waiting', record.queue)) >= args.max_queue then
  return {'queue'}
end
if args.max_active and get_usage(owner, 'active') >= args.max_active then return {'key_queue'} end

record.created, record.order, record.attempts = now, now_microseconds, 0
record.max_bytes = args.max_bytes  -- For the commit: a worker does not have the API's settings.
set_fields(build_key('job', args.id), record)
add_usage(owner, 'active', 1)
add_usage(owner, 'bytes', record_bytes)
set_reservation({owner = owner}, reserved_bytes, reserved_redis_bytes)
if record.kind == 'select' then
  redis.call('HINCRBY', build_key('job', record.parent), 'active', 1)
end
if version_key then redis.call('HINCRBY', version_key, 'active', 1) end
if record.kind ~= 'query' then
  redis.call('ZADD', build_key('jobs', owner), now_microseconds, args.id)
end
if record.idempotency then
  redis.call('HSET', build_key('idempotency', owner), record.idempotency, args.id)
end
if dataset then
  redis.call('HINCRBY', dataset.key, 'active', 1)
  redis.call('ZADD', build_key('dataset', dataset.id, 'jobs'), now_microseconds, args.id)
  if dataset.implicit then
    redis.call('HDEL', dataset.key, 'expires')
    remove_expiry('dataset', dataset.id)
  end
end
-- A query expires even if it never runs.
if record.kind == 'query' then set_expiry('job', args.id, (record.timeout + record.ttl) * 1000) end
local job = load_job(args.id)
add_to_metadata_indexes(job)
enqueue_job(job)
return {'new', now}
