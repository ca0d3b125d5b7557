-- Recover lost attempts and lost messages, and delete expired records.
local BATCH_SIZE = 200

local function get_expired_members(key)
  return redis.call('ZRANGE', key, '-inf', now, 'BYSCORE', 'LIMIT', 0, BATCH_SIZE)
end

-- If no reaper could run, no lease could be renewed either: allow one lease period for renewals.
local reaper_key = build_key('reaper')
if now - (redis.call('HGET', reaper_key, 'last') or 0) > args.outage_ms then
  redis.call('HSET', reaper_key, 'resume', now + args.lease_ms)
end
redis.call('HSET', reaper_key, 'last', now)

if now >= tonumber(redis.call('HGET', reaper_key, 'resume')) then
  for _, id in ipairs(get_expired_members(build_key('leases'))) do
    local job = load_job(id)
    increment_metric('lost', job.method, 'attempt', 1)
    if tonumber(job.attempts) < args.max_attempts then
      enqueue_job(job)
    else
      fail_job(job, 500, 'worker_lost', 'The job kept losing its worker', 'Its worker died or ' ..
        'stopped responding in each of ' .. job.attempts .. ' attempts. The usual cause is too ' ..
        'little memory: use fewer rows or columns, or a larger worker.')
    end
  end
end

-- Each waiting job needs one message. Replacing a message that is only in transit is harmless.
for _, queue in ipairs(args.queues) do
  local missing_count = redis.call('ZCARD', build_key('waiting', queue))
    - redis.call('LLEN', get_broker_list(queue))
  for _ = 1, math.min(missing_count, BATCH_SIZE) do wake_worker(queue) end
  redis.call('ZREMRANGEBYSCORE', build_key('workers', queue), '-inf', now)
end
if args.worker then
  redis.call('ZADD', build_key('workers', args.queue), now + args.heartbeat_ttl_ms, args.worker)
end

local loaders = {job = load_job, dataset = load_dataset, upload = load_upload}
for _, entry in ipairs(get_expired_members(build_key('expiries'))) do
  local kind, id = string.match(entry, '(%a+):(.+)')
  local record = loaders[kind](id)
  if not record then
    remove_expiry(kind, id)
  elseif has_active_jobs(record) then
    redis.call('ZADD', build_key('expiries'), now + 1000, entry)
  elseif kind == 'job' then
    delete_job(record)
  elseif kind == 'dataset' then
    delete_dataset(record)
  else
    release_upload(record)
    discard_uncommitted_blob(id, record.has_object)
  end
end
