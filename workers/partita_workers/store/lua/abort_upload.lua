-- Release an upload's reservation and discard its blob, unless it has been committed.
local upload = load_upload(args.id)
if upload then release_upload(upload) end
if redis.call('EXISTS', build_key('dataset', args.id), build_key('model_version', args.id)) == 0 then
  discard_blob(args.id, args.has_object)
end
