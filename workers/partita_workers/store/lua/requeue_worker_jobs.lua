-- Requeue the running jobs of a worker that is shutting down.
for _, job in ipairs(load_running_jobs(args.queue)) do
  if job.worker == args.worker then requeue_job(load_job(job.id)) end
end
