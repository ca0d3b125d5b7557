-- Write the last chunks of an attempt's output and, if no chunk is missing, mark the job succeeded.
-- Return 'superseded', the name of an exceeded limit, or 'ok'.
local job = get_job_if_token_matches()
if not job then
  discard_superseded_output()
  return 'superseded'
end
local exceeded_limit = check_output_size(job)
if exceeded_limit then return exceeded_limit end
write_chunks(job.token)
if count_chunks(job.token) ~= args.output.chunk_count then return 'superseded' end

if args.ids and job.ids_digest ~= args.ids.digest then
  local ids_key, blob_id = build_key('ids', args.ids.digest), get_ids_blob_id(job.token)
  if count_chunks(blob_id) ~= args.ids.chunk_count then return 'superseded' end
  set_fields(ids_key, args.ids.manifest)
  set_fields(ids_key, {owner = job.owner, blob = blob_id, bytes = args.ids.bytes})
  add_usage(job.owner, 'bytes', args.ids.bytes)
  acquire_shared_ids(job, args.ids.digest)
end
args.fields.bytes = args.output.bytes
add_usage(job.owner, 'bytes', args.output.bytes - job.bytes)
finish_job(job, 'succeeded', args.fields)
return 'ok'
