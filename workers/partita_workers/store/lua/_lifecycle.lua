-- Library: a job's state transitions, and deletion.
local function set_status(job, status)
  if job.kind ~= 'query' then
    if job.status then redis.call('ZREM', build_key('jobs', job.owner, job.status), job.id) end
    redis.call('ZADD', build_key('jobs', job.owner, status), job.order, job.id)
  end
  job.status = status
  redis.call('HSET', job.key, 'status', status)
  redis.call('PUBLISH', build_key(is_active(job) and 'progress' or 'ended'), job.id)
end

-- Remove a job from its queue or its worker. Unless `is_committed`, discard the attempt's output.
local function release_job(job, is_committed)
  if job.status == 'queued' then remove_from_queue(job) end
  if job.status ~= 'running' then return end
  redis.call('ZREM', build_key('leases'), job.id)
  redis.call('UNLINK', build_key('team', job.token))
  redis.call('HDEL', job.key, 'pending_ids_digest')
  if not is_committed then
    discard_uncommitted_blob(job.token, job.has_object)
    discard_uncommitted_blob(get_ids_blob_id(job.token), job.has_object)
    release_shared_ids(job)
    redis.call('HDEL', job.key, 'token', 'worker', 'has_object', 'progress')
    job.token, job.has_object = false, false
  end
end

local function enqueue_job(job)
  release_job(job)
  set_status(job, 'queued')
  redis.call('ZADD', build_key('waiting', job.queue), now, job.id)
  add_to_owner_list(job)
  wake_worker(job.queue)
end

-- Requeue a running job without counting its attempt toward the maximum.
local function requeue_job(job)
  redis.call('HINCRBY', job.key, 'attempts', -1)
  enqueue_job(job)
end

local function increment_metric(name, method, label, increment)
  redis.call('HINCRBY', build_key('metrics'), table.concat({name, method, label}, ' '), increment)
end

-- Histograms have one bucket for each power of four.
local function observe_duration(name, method, duration_ms)
  increment_metric(name, method, math.ceil(math.log(math.max(duration_ms, 1)) / math.log(4)), 1)
  increment_metric(name, method, 'sum', math.max(duration_ms, 0))
end

-- Run `command` on the index of each entry of the job's metadata, with the remaining arguments.
local function update_metadata_indexes(job, command, ...)
  for name, value in pairs(cjson.decode(job.metadata or '{}')) do
    redis.call(command, build_key('metadata', job.owner, name, value), ...)
  end
end

local function add_to_metadata_indexes(job)
  update_metadata_indexes(job, 'ZADD', job.order, job.id)
end

local function remove_from_metadata_indexes(job)
  update_metadata_indexes(job, 'ZREM', job.id)
end

-- The callback is a record of its own, so that it is delivered even if the job is deleted.
local function schedule_callback(job, error_json)
  local size = 400 + #job.callback_url + #(job.metadata or '') + #(error_json or '')
  set_fields(build_key('callback', job.id), {
    job = job.id, owner = job.owner, url = job.callback_url, status = job.status, finished = now,
    error = error_json, metadata = job.metadata or nil, bytes = size})
  add_usage(job.owner, 'bytes', size)
  redis.call('ZADD', build_key('callbacks'), now, job.id)
end

-- The only transition to a final status.
local function finish_job(job, final_status, fields)
  release_job(job, final_status == 'succeeded')
  fields.finished = now
  set_fields(job.key, fields)
  set_status(job, final_status)
  add_usage(job.owner, 'active', -1)
  set_reservation(job, 0, 0)
  if job.kind == 'select' then redis.call('HINCRBY', build_key('job', job.parent), 'active', -1) end
  if job.dataset then redis.call('HINCRBY', build_key('dataset', job.dataset), 'active', -1) end
  if job.model_version then
    redis.call('HINCRBY', build_key('model_version', job.model_version), 'active', -1)
  end
  if job.ttl then set_expiry('job', job.id, job.ttl * 1000) end
  if job.callback_url then schedule_callback(job, fields.error) end
  increment_metric('ended', job.method, final_status, 1)
  if job.started then
    observe_duration('wait', job.method, job.started - job.created)
    observe_duration('run', job.method, now - job.started)
  end
end

local function fail_job(job, http_status, code, title, detail)
  finish_job(job, 'failed', {error = cjson.encode({
    type = 'urn:partita:' .. code, title = title, status = http_status, code = code,
    detail = detail})})
end

local function delete_dataset(dataset)
  redis.call('UNLINK', dataset.key, build_key('dataset', dataset.id, 'jobs'))
  discard_blob(dataset.id, dataset.offsets)
  redis.call('ZREM', build_key('datasets', dataset.owner), dataset.id)
  remove_expiry('dataset', dataset.id)
  if dataset.idempotency then
    redis.call('HDEL', build_key('idempotency', dataset.owner, 'datasets'), dataset.idempotency)
  end
  add_usage(dataset.owner, 'bytes', -dataset.bytes)
end

-- An implicit dataset is deleted with the last job that uses it.
local function delete_job(job)
  if is_active(job) then finish_job(job, 'cancelled', {}) end
  if job.token then discard_blob(job.token, job.has_object) end
  release_shared_ids(job)
  redis.call('UNLINK', job.key)
  redis.call('ZREM', build_key('jobs', job.owner), job.id)
  redis.call('ZREM', build_key('jobs', job.owner, job.status), job.id)
  remove_expiry('job', job.id)
  if job.idempotency then
    redis.call('HDEL', build_key('idempotency', job.owner), job.idempotency)
  end
  remove_from_metadata_indexes(job)
  add_usage(job.owner, 'bytes', -job.bytes - (job.annotation_bytes or 0))
  local dataset = job.dataset and load_dataset(job.dataset)
  if dataset then
    local job_index = build_key('dataset', dataset.id, 'jobs')
    redis.call('ZREM', job_index, job.id)
    if dataset.implicit and redis.call('EXISTS', job_index) == 0 then delete_dataset(dataset) end
  end
end

