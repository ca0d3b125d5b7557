-- Reserve an attempt's output before it is written.
-- Return 'superseded', the name of an exceeded limit, 'ids_pending', 'ids_stored' or 'ok'.
local job = get_job_if_token_matches()
if not job then return 'superseded' end

-- One attempt at a time writes an id column, so that concurrent jobs are charged for one copy.
if args.ids then
  for _, id in ipairs(redis.call('ZRANGE', build_key('leases'), 0, -1)) do
    local pending_digest = redis.call('HGET', build_key('job', id), 'pending_ids_digest')
    if id ~= job.id and pending_digest == args.ids.digest then return 'ids_pending' end
  end
end

local exceeded_limit, total_bytes, redis_bytes = check_output_size(job)
if exceeded_limit then return exceeded_limit end
local reserved_bytes, reserved_redis_bytes = get_reservation(job)
save_reservation(
  job, math.max(total_bytes, reserved_bytes), math.max(redis_bytes, reserved_redis_bytes))
set_fields(job.key, {has_object = args.has_object})
if not args.ids then return 'ok' end
if job.ids_digest == args.ids.digest then return 'ids_stored' end
redis.call('HSET', job.key, 'pending_ids_digest', args.ids.digest)
return 'ok'
