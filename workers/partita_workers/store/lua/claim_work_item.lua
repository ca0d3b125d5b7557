-- Store the value of one work item of a distributed stage, and claim the next item.
-- Return {item index or -1, completed count}, or nil if the attempt has been superseded.
if not get_job_if_token_matches() then return nil end
local stages_key = build_key('team', args.token)

local function get_field(name, index)
  return name .. ' ' .. args.stage .. ' ' .. (index or '')
end

if args.completed_index
  and redis.call('HSETNX', stages_key, get_field('value', args.completed_index), ARGV[2]) == 1 then
  redis.call('HINCRBY', stages_key, get_field('done'), 1)
end
local completed_count = tonumber(redis.call('HGET', stages_key, get_field('done')) or 0)

local function assign_item(index)
  redis.call('HSET', stages_key, get_field('taken', index), args.worker_id)
  return {index, completed_count}
end

local next_index = tonumber(redis.call('HGET', stages_key, get_field('next')) or 0)
if next_index < args.item_count then
  redis.call('HSET', stages_key, get_field('next'), next_index + 1)
  return assign_item(next_index)
end
-- If args.reassign_orphans is set, reassign an unfinished item whose worker's lease has expired.
if args.reassign_orphans then
  for index = 0, args.item_count - 1 do
    if redis.call('HEXISTS', stages_key, get_field('value', index)) == 0 then
      local worker_id = redis.call('HGET', stages_key, get_field('taken', index))
      if tonumber(redis.call('HGET', stages_key, 'alive ' .. worker_id) or 0) < now then
        return assign_item(index)
      end
    end
  end
end
return {-1, completed_count}
