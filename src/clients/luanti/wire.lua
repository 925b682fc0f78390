-- RESP2 over a socket that never blocks.

local wire = {}
wire.__index = wire

wire.STRANGER = "what answers there is not survivald"

local STATUS, ERROR, INTEGER, BULK, ARRAY = ("+-:$*"):byte(1, -1)
local MOST_REMEMBERED = 4096
local encoded, encoded_count = {}, 0

-- Most words come again and again, and remembering them spares the collector.
local function encode(word)
	if encoded_count == MOST_REMEMBERED then
		encoded, encoded_count = {}, 0
	end
	local text = tostring(word)
	encoded[word], encoded_count = "$" .. #text .. "\r\n" .. text .. "\r\n", encoded_count + 1
	return encoded[word]
end

local parts = {}

local function spell(words, count, used)
	for i = 1, count do
		parts[used + i] = encoded[words[i]] or encode(words[i])
	end
	return table.concat(parts, "", 1, used + count)
end

-- Of the first `count` words, or of all.
function wire.command(words, count)
	count = count or #words
	parts[1] = ("*%d\r\n"):format(count)
	return spell(words, count, 1)
end

-- The same, as ONCE. Its number never comes again, so that is not remembered.
function wire.numbered_command(client, number, words)
	local digits = ("%.0f"):format(number)
	parts[1] = ("*%d\r\n$4\r\nONCE\r\n$%d\r\n%s\r\n$%d\r\n%s\r\n"):format(
		#words + 3, #client, client, #digits, digits)
	return spell(words, #words, 1)
end

-- The text of an error reply, or false.
function wire.error(reply)
	return type(reply) == "table" and reply.error or false
end

function wire.as_map(reply)
	local map = {}
	for i = 1, #reply, 2 do
		map[reply[i]] = reply[i + 1]
	end
	return map
end

-- Gives the position after one reply, and the reply; nothing if some of it has yet to come.
-- An error is {error = text}, and a nil is false.
local function parse(data, start)
	local line_end = data:find("\r\n", start, true)
	if not line_end then
		return
	end
	local kind, line = data:byte(start), data:sub(start + 1, line_end - 1)
	local after, count = line_end + 2, tonumber(line)
	if kind == STATUS then
		return after, line
	elseif kind == ERROR then
		return after, {error = line}
	elseif not (count and (kind == INTEGER or kind == BULK or kind == ARRAY)) then
		error(wire.STRANGER, 0)
	elseif kind == INTEGER then
		return after, count
	elseif count < 0 then
		return after, false
	elseif kind == BULK then
		return after + count + 1 <= #data and after + count + 2, data:sub(after, after + count - 1)
	end
	local items = {}
	for i = 1, count do
		after, items[i] = parse(data, after)
		if not after then
			return
		end
	end
	return after, items
end

-- `socket` is from LuaSocket, has a timeout of 0, and may still be connecting.
function wire.new(socket)
	return setmetatable({socket = socket, unsent = "", unread = "", replies = {}}, wire)
end

function wire:close()
	self.socket:close()
end

local function flush(self)
	if self.unsent ~= "" then
		local sent, problem, partly_sent = self.socket:send(self.unsent)
		if not sent and problem ~= "timeout" then
			error(problem, 0)
		end
		self.unsent = self.unsent:sub((sent or partly_sent) + 1)
	end
end

-- Starts a round trip with a list of encoded commands. Raises an error if the connection is lost.
function wire:send(commands)
	self.unsent, self.expected, self.replies = table.concat(commands), #commands, {}
	flush(self)
end

-- Gives the round trip's replies once all have come. Raises an error if the connection is lost.
function wire:receive()
	flush(self)
	local whole, problem, part = self.socket:receive("*a")
	local data, start, replies = whole or part, 1, self.replies
	data = self.unread == "" and data or self.unread .. data
	while #replies < self.expected do
		local after, reply = parse(data, start)
		if not after then
			break
		end
		start, replies[#replies + 1] = after, reply
	end
	self.unread = data:sub(start)
	if #replies == self.expected then
		return replies
	elseif problem ~= "timeout" then
		error(problem or "closed", 0)
	end
end

return wire
