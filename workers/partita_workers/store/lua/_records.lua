-- Library: arguments, key names and records. The libraries are prepended to every script.
-- ARGV[1] is a JSON object of arguments. Times are in milliseconds, on Redis's clock.
local args = cjson.decode(ARGV[1])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local now_microseconds = clock[1] * 1000000 + clock[2]  -- The sort key and cursor of an index.

local function build_key(...)
  return 'partita:' .. table.concat({...}, ':')
end

-- Return the named fields of a record, or nil if it is absent or its owner is not `owner`.
local function load_record(kind, id, owner, field_names)
  local record = {id = id, key = build_key(kind, id)}
  local values = redis.call('HMGET', record.key, unpack(field_names))
  for index, name in ipairs(field_names) do record[name] = values[index] end
  if record.owner and (not owner or owner == record.owner) then return record end
end

local function load_job(id, owner)
  return load_record('job', id, owner, {
    'owner', 'kind', 'status', 'queue', 'method', 'dataset', 'parent', 'order', 'idempotency',
    'attempts', 'token', 'worker', 'preempted', 'created', 'started', 'timeout', 'ttl', 'active',
    'bytes', 'max_bytes', 'reserved', 'reserved_redis', 'has_object', 'ids_digest', 'metadata',
    'annotation_bytes', 'callback_url', 'model_version'})
end

local function load_dataset(id, owner)
  return load_record('dataset', id, owner,
    {'owner', 'bytes', 'active', 'implicit', 'offsets', 'idempotency'})
end

local function set_fields(key, fields)
  local names_and_values = {}
  for name, value in pairs(fields) do
    table.insert(names_and_values, name)
    table.insert(names_and_values, value)
  end
  if #names_and_values > 0 then redis.call('HSET', key, unpack(names_and_values)) end
end

local function set_expiry(kind, id, ttl_ms)
  redis.call('HSET', build_key(kind, id), 'expires', now + ttl_ms)
  redis.call('ZADD', build_key('expiries'), now + ttl_ms, kind .. ':' .. id)
end

local function remove_expiry(kind, id)
  redis.call('ZREM', build_key('expiries'), kind .. ':' .. id)
end

local function is_active(job)
  return job.status == 'queued' or job.status == 'running'
end

-- Whether a queued or running job uses this dataset, or selects from this job.
local function has_active_jobs(record)
  return tonumber(record.active or 0) > 0
end

-- The fencing check: return job args.id only if args.token identifies its running attempt.
local function get_job_if_token_matches()
  local job = load_job(args.id)
  if job and job.status == 'running' and job.token == args.token then return job end
end

