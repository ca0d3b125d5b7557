-- Make args.version the current version of a model. Return its id, or nil if it does not exist.
local model_key = build_key('model', args.owner, args.model_name)
local id = redis.call('HGET', model_key, 'version:' .. args.version)
if id then redis.call('HSET', model_key, 'current', id) end
return id
