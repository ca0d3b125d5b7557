-- Start an attempt on the next job of args.queue. Return {id, hash}, or nil if none is waiting.
local running_jobs = load_running_jobs(args.queue)
local worker_has_slow_job = false
for _, job in ipairs(running_jobs) do
  -- A client repeats the call if it has lost the reply.
  if job.token == args.token then return {job.id, redis.call('HGETALL', job.key)} end
  if job.worker == args.worker and (job.preempted or now - job.started > TIME_SLICE_MS) then
    worker_has_slow_job = true
  end
end

-- A job queued in format 1 is in no owner's list.
local oldest_id = redis.call('ZRANGE', build_key('waiting', args.queue), 0, 0)[1]
if not oldest_id then return nil end
add_to_owner_list(load_job(oldest_id))

-- One process of each quick worker prefers preempted jobs, so that they cannot starve.
local job = args.queue == 'quick' and not worker_has_slow_job
  and select_next_job('preempted', running_jobs)
job = job or select_next_job(args.queue, running_jobs) or select_next_job('preempted', running_jobs)

local class = get_scheduling_class(job)
release_job(job)
redis.call('HSET', build_key('served'), class .. ' ' .. job.owner, now_microseconds)
redis.call('ZADD', build_key('owners', class), 'XX', now_microseconds, job.owner)
set_fields(job.key, {token = args.token, worker = args.worker, started = now})
redis.call('HINCRBY', job.key, 'attempts', 1)
redis.call('ZADD', build_key('leases'), now + args.lease_ms, job.id)
set_status(job, 'running')
return {job.id, redis.call('HGETALL', job.key)}
