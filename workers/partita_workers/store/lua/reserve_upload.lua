-- Reserve a dataset's bytes before any is written. The reservation expires if its writer dies.
local exceeded_limit = find_exceeded_limit(args.owner, args.bytes, args.redis_bytes)
if exceeded_limit then return exceeded_limit end
local upload = {key = build_key('upload', args.id), owner = args.owner}
set_fields(upload.key, {owner = args.owner, has_object = args.has_object})
save_reservation(upload, args.bytes, args.redis_bytes)
set_expiry('upload', args.id, args.timeout_ms)
return 'ok'
