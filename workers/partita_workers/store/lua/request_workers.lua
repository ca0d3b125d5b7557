-- Ask args.worker_count other workers to compute work items of a running job's stage.
for _ = 1, args.worker_count do
  publish_task('fit', 'partita.assist', cjson.encode({args.id, args.token, args.stage}))
end
