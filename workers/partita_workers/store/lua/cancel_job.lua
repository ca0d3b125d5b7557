-- Cancel a job, or with args.delete delete it. A final status never changes.
-- Return 'missing', 'in_use', or the number of objects listed for deletion.
local job = load_job(args.id, args.owner)
if not job then return 'missing' end
if args.delete then
  if has_active_jobs(job) then return 'in_use' end
  delete_job(job)
elseif is_active(job) then
  finish_job(job, 'cancelled', {})
end
return garbage_count
