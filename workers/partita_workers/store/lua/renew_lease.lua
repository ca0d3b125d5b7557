-- Extend an attempt's lease, or record a secondary worker's heartbeat. Return 0 if it must stop.
local MIN_WAIT_MS = 200  -- An idle process would have claimed a job that has waited this long.

-- A quick job that has exceeded its time slice is preempted if another is waiting and every other
-- process of its worker runs an older attempt. The oldest attempt therefore always completes.
local function should_preempt(job)
  local elapsed_ms = now - job.started
  if job.queue ~= 'quick' or args.process_count < 2 or elapsed_ms < TIME_SLICE_MS then
    return false
  end
  local running_jobs, older_count = load_running_jobs('quick'), 0
  for _, other in ipairs(running_jobs) do
    local lead_ms = job.started - other.started
    if other.worker == job.worker and (lead_ms > 0 or lead_ms == 0 and other.id < job.id) then
      older_count = older_count + 1
    end
  end
  if older_count < args.process_count - 1 then return false end
  local next_job, owner_running_count = select_next_job('quick', running_jobs)
  if not next_job or now - next_job.created < MIN_WAIT_MS then return false end
  if owner_running_count == 0 then return true end
  -- That owner already has a process, so only a fit that is far over its estimate is preempted.
  return job.kind ~= 'query' and elapsed_ms > 2 * TIME_SLICE_MS
end

local job = get_job_if_token_matches()
if not job then return 0 end
if args.secondary_id then
  local heartbeat_field = 'alive ' .. args.secondary_id
  redis.call('HSET', build_key('team', job.token), heartbeat_field, now + args.lease_ms)
  return 1
end
if now > job.started + job.timeout * 1000 then
  fail_job(job, 422, 'deadline_exceeded', 'The job ran out of time', 'The job was stopped at ' ..
    'its timeout of ' .. job.timeout .. ' s. Raise `timeout`, or use fewer candidates, starts ' ..
    'or rows.')
  return 0
end
if should_preempt(job) then
  job.preempted = 1
  redis.call('HSET', job.key, 'preempted', 1)
  requeue_job(job)
  return 0
end
redis.call('ZADD', build_key('leases'), now + args.lease_ms, job.id)
if args.progress then
  redis.call('HSET', job.key, 'progress', args.progress)
  redis.call('PUBLISH', build_key('progress'), job.id)
end
return 1
