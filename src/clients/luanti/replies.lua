-- Reads the JSON of WORLD.RULES and GAME.SYNC. Both readers raise an error for any other text.

local byte = string.byte
local QUOTE, MINUS, POINT, ZERO, NINE, COMMA = byte('"-.09,', 1, -1)
local VALUES = '"values":['
local OWN_FIELDS = {"phase", "life", "downed_ms", "states", "effects", "effects_ms"}

local replies = {}

-- Gives `digest`; `life`, the life stat's name or nil; `stats` in file order, each with its `name`
-- and the names of the fields for its `min` and `max`; the set of `inputs`; and `fields` to watch.
function replies.rules(json)
	local told = assert(minetest.parse_json(json))
	local rules = {digest = told.digest, life = told.life ~= "" and told.life:lower() or nil,
		stats = {}, inputs = {}, fields = {unpack(OWN_FIELDS)}}
	for _, stat in ipairs(told.stats or {}) do
		local name = stat.name:lower()
		if stat.kind == "input" then
			rules.inputs[name] = true
		else
			local min, max = stat.has_min == 1 and name .. ".min", stat.has_max == 1 and name .. ".max"
			rules.stats[#rules.stats + 1] = {name = name, min = min, max = max}
			for _, field in ipairs({name, min, max}) do
				rules.fields[#rules.fields + 1] = field or nil
			end
		end
	end
	return rules
end

-- Values are nearly all of a frame, and parse_json takes ten times as long over them as this does.
-- They are plain decimals, or lists of names that need no escapes. Gives their count, and the
-- position after their array.
local function scan_values(json, at, values)
	local count, digits, divisor, sign, step, text = 0, 0, 1, 1, 1, nil
	while true do
		local char = byte(json, at)
		if char >= ZERO and char <= NINE then
			digits, divisor = digits * 10 + (char - ZERO), divisor * step
		elseif char == POINT then
			step = 10
		elseif char == MINUS then
			sign = -1
		elseif char == QUOTE then
			local stop = json:find('"', at + 1, true)
			text, at = json:sub(at + 1, stop - 1), stop
		else
			count = count + 1
			values[count] = text or sign * digits / divisor
			if char ~= COMMA then
				return count, at + 1
			end
			digits, divisor, sign, step, text = 0, 1, 1, 1, nil
		end
		at = at + 1
	end
end

-- Events are flat maps, and end a frame. From cold caches this takes far less than parse_json.
-- Gives nothing for text that is not as plain as they nearly always are.
local function scan_events(json, at)
	local events = {}
	while true do
		local opener, name, after = json:match('^}?,?({?)"([%w_]+)":()', at)
		if not name then
			local last_event = json:match('^}%],"last_event":"([%d-]+)"}$', at)
			return last_event and {events = events, last_event = last_event}
		elseif opener == "{" then
			events[#events + 1] = {}
		end
		local value
		value, at = json:match('^"([^"\\]*)"()', after)
		if not value then
			value, at = json:match("^(%d+)()", after)
			value = tonumber(value)
		end
		if not value then
			return
		end
		events[#events][name] = value
	end
end

local values, NOTHING = {}, {} -- shared by all frames, so that a step makes little garbage

-- Gives a map of the frame's other parts, its values, and their count.
function replies.frame(json)
	local count, start, stop = 0, json:find(VALUES, 1, true)
	if start then
		count, stop = scan_values(json, stop + 1, values)
		if start == 2 and stop == #json then
			return NOTHING, values, count
		end
		local events_at = start == 2 and json:match('^,"events":%[()', stop)
		local frame = events_at and scan_events(json, events_at)
		if frame then
			return frame, values, count
		end
		json = json:sub(1, start - 1) .. VALUES .. "]" .. json:sub(stop)
	end
	return json == "{}" and NOTHING or assert(minetest.parse_json(json)), values, count
end

return replies
