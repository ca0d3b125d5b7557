-- Write chunks of blob args.blob_id for a running attempt. Return 'superseded' or 'ok'.
if not get_job_if_token_matches() then
  discard_superseded_output()
  return 'superseded'
end
write_chunks(args.blob_id)
return 'ok'
