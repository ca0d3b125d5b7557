-- Mark a job failed, with the problem details in args.error. Return 'superseded' or 'ok'.
local job = get_job_if_token_matches()
if not job then return 'superseded' end
finish_job(job, 'failed', {error = args.error})
return 'ok'
