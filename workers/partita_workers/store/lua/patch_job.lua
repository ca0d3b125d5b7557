-- Replace a job's annotations, if they still have args.revision. With args.sets_ttl, also its ttl.
-- Return 'missing', 'changed', the name of an exceeded limit, or 'ok'.
local job = load_job(args.id, args.owner)
if not job or job.kind == 'query' then return 'missing' end
if tonumber(redis.call('HGET', job.key, 'revision') or 0) ~= args.revision then return 'changed' end
local added_bytes = args.fields.annotation_bytes - (job.annotation_bytes or 0)
if added_bytes > 0 then
  local exceeded_limit = find_exceeded_limit(job.owner, added_bytes, added_bytes)
  if exceeded_limit then return exceeded_limit end
end

remove_from_metadata_indexes(job)
set_fields(job.key, args.fields)
redis.call('HINCRBY', job.key, 'revision', 1)
add_usage(job.owner, 'bytes', added_bytes)
job.metadata = args.fields.metadata
add_to_metadata_indexes(job)

if args.sets_ttl then
  redis.call('HDEL', job.key, 'ttl', 'expires')
  remove_expiry('job', job.id)
  set_fields(job.key, {ttl = args.ttl})
  if args.ttl and not is_active(job) then set_expiry('job', job.id, args.ttl * 1000) end
end
return 'ok'
