-- Keeps the values of the seated actors, and tells followers of those that have changed. Most
-- changes are too small to show. All is kept in columns by seat, so that these touch no actor.

local news = {}

local columns = {} -- by field: its value for each seat, and its `followers`

local function column_of(name)
	columns[name] = columns[name] or {followers = {}}
	return columns[name]
end

local view = {__index = function(values, name)
	local column = columns[name]
	return column and column[values[1]] or nil
end}

-- Empties a seat, and gives a table that shows its values by their names.
function news.open_seat(seat)
	for _, column in pairs(columns) do
		column[seat] = false
		for _, follower in ipairs(column.followers) do
			follower.low[seat] = false
		end
	end
	return setmetatable({seat}, view)
end

function news.copy_seat(seat)
	local values = {}
	for name, column in pairs(columns) do
		values[name] = column[seat] or nil
	end
	return values
end

-- Gives a follower of these fields, for `tell`. They are a list, since Debian 12's LuaJIT can mix
-- up the arguments of `...` when it compiles this.
function news.follow(react, names)
	local follower = {react = react, first = column_of(names[1]), count = 0,
		is_noted = {}, low = {}, high = {}}
	for _, name in ipairs(names) do
		table.insert(column_of(name).followers, follower)
	end
	return follower
end

function news.forget_followers()
	for _, column in pairs(columns) do
		column.followers = {}
	end
end

-- Until it is next told of this actor, the follower can do without any value of its first field
-- that lies strictly between these two.
function news.ignore(follower, actor, low, high)
	if actor.seat then
		follower.low[actor.seat], follower.high[actor.seat] = low, high
	end
end

local function note(column, seat, value)
	for i = 1, #column.followers do
		local follower = column.followers[i]
		local low = column == follower.first and follower.low[seat]
		if not (low and value > low and value < follower.high[seat] or follower.is_noted[seat]) then
			follower.count = follower.count + 1
			follower.is_noted[seat], follower[follower.count] = true, seat
		end
	end
end

local watched_fields, watched_columns

-- `values` holds `count` items: a seat, an index into `fields` and a value, over and over.
function news.take(values, count, fields)
	if fields ~= watched_fields then
		watched_fields, watched_columns = fields, {}
		for i, name in ipairs(fields) do
			watched_columns[i] = column_of(name)
		end
	end
	for i = 1, count, 3 do
		local seat, column, value = values[i], watched_columns[values[i + 1] + 1], values[i + 2]
		column[seat] = value
		note(column, seat, value)
	end
end

-- Calls each follower once for each actor that has had news for it since the last call.
function news.tell(list, by_seat)
	for _, follower in ipairs(list) do
		for i = 1, follower.count do
			local seat = follower[i]
			local actor = by_seat[seat]
			follower.is_noted[seat], follower.low[seat] = false, false
			if actor and not actor.has_left then
				follower.react(actor)
			end
		end
		follower.count = 0
	end
end

return news
