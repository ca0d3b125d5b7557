-- Delete a dataset, and with args.cascade its jobs, one batch in each call.
-- Return 'missing', 'in_use', 'more_jobs', or the number of objects listed for deletion.
local BATCH_SIZE = 200

local dataset = load_dataset(args.id, args.owner)
if not dataset then return 'missing' end
if args.cascade then
  -- Newest first, so that an unfinished selection is deleted before the job that it selects from.
  local job_index = build_key('dataset', dataset.id, 'jobs')
  for _, id in ipairs(redis.call('ZRANGE', job_index, 0, BATCH_SIZE - 1, 'REV')) do
    delete_job(load_job(id))
  end
  if redis.call('EXISTS', job_index) == 1 then return 'more_jobs' end
elseif has_active_jobs(dataset) then
  return 'in_use'
end
-- An implicit dataset has been deleted with its last job.
if redis.call('EXISTS', dataset.key) == 1 then delete_dataset(dataset) end
return garbage_count
