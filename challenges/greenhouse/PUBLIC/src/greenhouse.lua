-- The beds of the greenhouse, from sowing to harvest.

local DRY_DAYS_TO_WILT = 3

local crops, beds = {}, {}
local today, harvested = 0, 0

local function say(...)
  print(string.format(...))
end

local function find_bed(name)
  for _, bed in ipairs(beds) do
    if bed.name == name then return bed end
  end
end

-- Returns true when the bed is to be cleared.
local function tend(bed)
  if bed.water >= bed.crop.thirst then
    bed.water = bed.water - bed.crop.thirst
    bed.age = bed.age + 1
    bed.dry_days = 0
  else
    bed.dry_days = bed.dry_days + 1
  end
  if bed.age == bed.crop.days then
    harvested = harvested + bed.crop.yield
    say("day %d: %s gives %d kg of %s", today, bed.name, bed.crop.yield, bed.crop.name)
    return true
  elseif bed.dry_days == DRY_DAYS_TO_WILT then
    say("day %d: %s has wilted", today, bed.name)
    return true
  end
  return false
end

local commands = {}

function commands.crop(name, days, thirst, yield)
  crops[name] = { name = name, days = tonumber(days), thirst = tonumber(thirst), yield = tonumber(yield) }
end

function commands.sow(name, crop)
  if find_bed(name) then return say("%s is taken", name) end
  table.insert(beds, { name = name, crop = crops[crop], age = 0, water = 0, dry_days = 0 })
end

function commands.water(name, litres)
  local bed = find_bed(name)
  if not bed then return say("%s is empty", name) end
  bed.water = bed.water + tonumber(litres)
end

function commands.day()
  today = today + 1
  for index, bed in ipairs(beds) do
    if tend(bed) then table.remove(beds, index) end
  end
end

function commands.report()
  for _, bed in ipairs(beds) do
    local state = bed.dry_days and "thirsty" or "growing"
    say("%s %s %d/%d %s", bed.name, bed.crop.name, bed.age, bed.crop.days, state)
  end
  say("harvested: %d kg", harvested)
end

for line in io.lines() do
  local words = {}
  for word in line:gmatch("%S+") do table.insert(words, word) end
  if #words > 0 then commands[words[1]](words[2], words[3], words[4], words[5]) end
end
