-- Delete a model, or only args.version of it.
-- Return 'missing', 'current', 'in_use', or the number of objects listed for deletion.
local model_key = build_key('model', args.owner, args.model_name)
local versions = {}
for _, field in ipairs(args.version and {'version:' .. args.version} or redis.call('HKEYS', model_key)) do
  local id = string.find(field, '^version:') and redis.call('HGET', model_key, field)
  if id then
    versions[field] = load_record('model_version', id, nil,
      {'owner', 'bytes', 'active', 'offsets', 'idempotency'})
  end
end
if not next(versions) then return 'missing' end
for _, version in pairs(versions) do
  if args.version and version.id == redis.call('HGET', model_key, 'current') then return 'current' end
  if has_active_jobs(version) then return 'in_use' end
end

for field, version in pairs(versions) do
  redis.call('UNLINK', version.key)
  redis.call('HDEL', model_key, field)
  discard_blob(version.id, version.offsets)
  add_usage(args.owner, 'bytes', -version.bytes)
  if version.idempotency then
    redis.call('HDEL', build_key('idempotency', args.owner, 'models'), version.idempotency)
  end
end
if not args.version then
  redis.call('UNLINK', model_key)
  redis.call('ZREM', build_key('models', args.owner), args.model_name)
end
return garbage_count
