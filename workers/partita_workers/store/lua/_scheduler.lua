-- Library: the queues. A Celery message only wakes a worker; `claim_job.lua` chooses its job.
-- A waiting job is in `waiting:{queue}`, and in its owner's FIFO list for its scheduling class:
-- the name of its queue, or 'preempted' for a quick job that has exceeded its time slice.
local TIME_SLICE_MS = 1000

local message_count = 0

local function get_broker_list(queue)
  return 'partita.' .. queue
end

-- Publish a task in Celery's message protocol, version 2. Unlike a client's LPUSH, this is atomic
-- with the change of state and succeeds when Redis is at maxmemory.
local function publish_task(queue, task_name, arguments_json)
  message_count = message_count + 1
  local message_id = string.format('%d.%06d-%d', clock[1], clock[2], message_count)
  redis.call('LPUSH', get_broker_list(queue), cjson.encode({
    body = '[' .. arguments_json .. ', {}, {}]',
    ['content-type'] = 'application/json',
    ['content-encoding'] = 'utf-8',
    headers = {lang = 'py', task = task_name, id = message_id},
    properties = {
      delivery_tag = message_id,
      delivery_info = {exchange = '', routing_key = get_broker_list(queue)}}}))
end

local function wake_worker(queue)
  publish_task(queue, 'partita.run', '[]')
end

local function get_scheduling_class(job)
  return job.preempted and 'preempted' or job.queue
end

-- `owners:{class}` holds the owners that have waiting jobs, least recently served first.
local function add_to_owner_list(job)
  local class = get_scheduling_class(job)
  redis.call('ZADD', build_key('waiting', class, job.owner), job.order, job.id)
  local last_served = redis.call('HGET', build_key('served'), class .. ' ' .. job.owner)
  redis.call('ZADD', build_key('owners', class), last_served or 0, job.owner)
end

local function remove_from_queue(job)
  local class = get_scheduling_class(job)
  local owner_list = build_key('waiting', class, job.owner)
  redis.call('ZREM', build_key('waiting', job.queue), job.id)
  if redis.call('ZREM', owner_list, job.id) == 1 and redis.call('EXISTS', owner_list) == 0 then
    redis.call('ZREM', build_key('owners', class), job.owner)
  end
end

local function load_running_jobs(queue)
  local jobs = {}
  for _, id in ipairs(redis.call('ZRANGE', build_key('leases'), 0, -1)) do
    local job = load_record('job', id, nil,
      {'owner', 'queue', 'token', 'worker', 'started', 'preempted'})
    if job.queue == queue then table.insert(jobs, job) end
  end
  return jobs
end

-- Return the oldest waiting job of the owner with the fewest running jobs, and that count.
-- A tie goes to the least recently served owner.
local function select_next_job(class, running_jobs)
  local running_counts = {}
  for _, job in ipairs(running_jobs) do
    running_counts[job.owner] = (running_counts[job.owner] or 0) + 1
  end
  local selected_owner, min_count = nil, math.huge
  for _, owner in ipairs(redis.call('ZRANGE', build_key('owners', class), 0, -1)) do
    local count = running_counts[owner] or 0
    if count < min_count then selected_owner, min_count = owner, count end
  end
  if not selected_owner then return nil end
  local id = redis.call('ZRANGE', build_key('waiting', class, selected_owner), 0, 0)[1]
  return load_job(id), min_count
end

