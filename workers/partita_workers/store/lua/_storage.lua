-- Library: quotas, reservations and blobs.
local ALL_OWNERS = '*'
local NEW_WORK_MEMORY_FRACTION = 0.9  -- Of maxmemory. The remainder is for accepted jobs.
local ESTIMATE_TOLERANCE_BYTES = 65536  -- An output may exceed its reservation by this, unchecked.
local SECOND_DELETE_DELAY_MS = 15 * 60 * 1000

local function get_usage(owner, counter)
  return tonumber(redis.call('HGET', build_key('usage', owner), counter) or 0)
end

local function add_usage(owner, counter, increment)
  local key = build_key('usage', owner)
  if increment ~= 0 and redis.call('HINCRBY', key, counter, increment) == 0 then
    redis.call('HDEL', key, counter)
  end
end

-- `max_bytes` is nil or false where there is no quota.
local function exceeds_quota(owner, additional_bytes, max_bytes)
  return max_bytes and get_usage(owner, 'bytes') + additional_bytes > tonumber(max_bytes)
end

local function exceeds_memory_threshold(additional_bytes, max_fraction)
  local info = redis.call('INFO', 'memory')
  local max_memory = tonumber(string.match(info, '\nmaxmemory:(%d+)'))
  local used_bytes = string.match(info, '\nused_memory:(%d+)')
    - (string.match(info, '\nmem_not_counted_for_evict:(%d+)') or 0)
  local required_bytes = used_bytes + get_usage(ALL_OWNERS, 'reserved') + additional_bytes
  return max_memory > 0 and required_bytes > max_fraction * max_memory
end

-- Return the name of the limit that new work of this size would exceed, or nil.
local function find_exceeded_limit(owner, total_bytes, redis_bytes)
  if exceeds_quota(owner, total_bytes, args.max_bytes) then return 'key_bytes' end
  if exceeds_memory_threshold(redis_bytes, NEW_WORK_MEMORY_FRACTION) then return 'full' end
end

-- Return the bytes that a job or an upload has reserved: in total, and in Redis's memory.
local function get_reservation(record)
  local total_bytes = tonumber(record.reserved or 0)
  return total_bytes, tonumber(record.reserved_redis or total_bytes)  -- Format 1 has one field.
end

local function set_reservation(record, total_bytes, redis_bytes)
  local previous_total_bytes, previous_redis_bytes = get_reservation(record)
  add_usage(record.owner, 'bytes', total_bytes - previous_total_bytes)
  add_usage(ALL_OWNERS, 'reserved', redis_bytes - previous_redis_bytes)
  record.reserved, record.reserved_redis = total_bytes, redis_bytes
end

local function save_reservation(record, total_bytes, redis_bytes)
  set_reservation(record, total_bytes, redis_bytes)
  set_fields(record.key, {reserved = total_bytes, reserved_redis = redis_bytes})
end

-- ARGV[2] onwards alternate between a chunk's name and its content.
local function write_chunks(blob_id)
  for index = 2, #ARGV, 2 do
    redis.call('HSET', build_key('blob', blob_id), ARGV[index], ARGV[index + 1])
  end
end

local function count_chunks(blob_id)
  return redis.call('HLEN', build_key('blob', blob_id))
end

local garbage_count = 0  -- Objects that this script has listed for deletion.

-- Delete a blob's chunks, and list its object for deletion by `objects.collect_garbage`.
local function discard_blob(blob_id, has_object)
  redis.call('UNLINK', build_key('blob', blob_id))
  if has_object then
    redis.call('ZADD', build_key('garbage'), now, blob_id)
    garbage_count = garbage_count + 1
  end
end

-- The writer may still be running, so the object is deleted now and a second time later.
local function discard_uncommitted_blob(blob_id, has_object)
  discard_blob(blob_id, has_object)
  if has_object then
    redis.call('ZADD', build_key('garbage'), now + SECOND_DELETE_DELAY_MS, blob_id .. ' again')
  end
end

local function load_upload(id)
  return load_record('upload', id, nil, {'owner', 'reserved', 'reserved_redis', 'has_object'})
end

local function release_upload(upload)
  set_reservation(upload, 0, 0)
  redis.call('UNLINK', upload.key)
  remove_expiry('upload', upload.id)
end

-- Write the last chunks of blob args.id and charge for `record`, or return an error name.
-- With args.is_reserved the limits were checked by `reserve_upload.lua`.
local function commit_upload(record, ignored_limit)
  if args.is_reserved then
    local upload = load_upload(args.id)
    if not upload then return 'incomplete' end
    release_upload(upload)
  else
    local exceeded_limit = find_exceeded_limit(record.owner, record.bytes, record.bytes)
    if exceeded_limit and exceeded_limit ~= ignored_limit then return exceeded_limit end
  end
  write_chunks(args.id)
  if count_chunks(args.id) ~= args.chunk_count then return 'incomplete' end
  redis.call('PERSIST', build_key('blob', args.id))
  add_usage(record.owner, 'bytes', record.bytes)
end

-- Jobs with the same large id column share one blob. `ids:{digest}` counts its references.
local function release_shared_ids(job)
  if not job.ids_digest then return end
  local ids = load_record('ids', job.ids_digest, nil, {'owner', 'blob', 'bytes', 'offsets'})
  if redis.call('HINCRBY', ids.key, 'references', -1) == 0 then
    discard_blob(ids.blob, ids.offsets)
    add_usage(ids.owner, 'bytes', -ids.bytes)
    redis.call('UNLINK', ids.key)
  end
  redis.call('HDEL', job.key, 'ids_digest')
  job.ids_digest = false
end

-- Return whether the job now references a stored id column with this digest.
local function acquire_shared_ids(job, digest)
  if job.ids_digest == digest then return true end
  if redis.call('EXISTS', build_key('ids', digest)) == 0 then return false end
  release_shared_ids(job)
  redis.call('HINCRBY', build_key('ids', digest), 'references', 1)
  redis.call('HSET', job.key, 'ids_digest', digest)
  job.ids_digest = digest
  return true
end

local function get_ids_blob_id(token)
  return token .. '-ids'
end

-- Check the excess of a job's output over its reservation. The output is args.output and, unless
-- they are already stored, args.ids. Return the name of the exceeded limit; or nil, followed by
-- the bytes that the output requires in total and in Redis.
local function check_output_size(job)
  local total_bytes, redis_bytes = args.output.bytes - job.bytes, args.output.redis_bytes
  if args.ids and not acquire_shared_ids(job, args.ids.digest) then
    total_bytes, redis_bytes = total_bytes + args.ids.bytes, redis_bytes + args.ids.redis_bytes
  end
  local reserved_bytes, reserved_redis_bytes = get_reservation(job)
  local excess, redis_excess = total_bytes - reserved_bytes, redis_bytes - reserved_redis_bytes
  if job.kind ~= 'query' then  -- A query's reply is deleted as soon as it has been read.
    if excess > ESTIMATE_TOLERANCE_BYTES and exceeds_quota(job.owner, excess, job.max_bytes) then
      return 'key_bytes'
    end
    if redis_excess > ESTIMATE_TOLERANCE_BYTES and exceeds_memory_threshold(redis_excess, 1) then
      return 'full'
    end
  end
  return nil, total_bytes, redis_bytes
end

-- Discard what the superseded attempt args.token has written. A repeated call from an attempt that
-- has committed must keep its blobs, and other jobs may reference its id column.
local function discard_superseded_output()
  if redis.call('HGET', build_key('job', args.id), 'token') == args.token then return end
  discard_blob(args.token, args.has_object)
  local ids_blob_id = get_ids_blob_id(args.token)
  if args.ids and redis.call('HGET', build_key('ids', args.ids.digest), 'blob') ~= ids_blob_id then
    discard_blob(ids_blob_id, args.has_object)
  end
end

