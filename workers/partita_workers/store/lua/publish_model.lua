-- Commit an upload as the next and current version of a model, if the model is still as it was
-- when the version was computed. Return {'new'}, {'existing', id}, {'changed'} or {error name}.
local record = args.record
local idempotency_index = build_key('idempotency', record.owner, 'models')
if record.idempotency then
  local existing_id = redis.call('HGET', idempotency_index, record.idempotency)
  if existing_id then return {'existing', existing_id} end
end
local model_key = build_key('model', record.owner, record.name)
local current_id, last_version = unpack(redis.call('HMGET', model_key, 'current', 'last_version'))
if (current_id or '') ~= args.previous_id or (last_version or 0) + 1 ~= tonumber(record.version) then
  return {'changed'}
end
local error_name = commit_upload(record)
if error_name then return {error_name} end

record.created = now
set_fields(build_key('model_version', args.id), record)
set_fields(model_key, {id = record.model, current = args.id, ['version:' .. record.version] = args.id,
  last_version = record.version, next_label = args.next_label})
redis.call('ZADD', build_key('models', record.owner), 'NX', now_microseconds, record.name)
if record.idempotency then redis.call('HSET', idempotency_index, record.idempotency, args.id) end
return {'new', now}
