-- The game's side of the protocol: attaches, makes one round trip a frame, and reconnects.

local wire, Changes, roster, attach, read = ...

local RETRY_US = 500000
local REPLY_TIMEOUT_US = 5000000

local session = {}
session.__index = session

-- options: connect() gives a socket or raises an error; has_another_address(); on_event(event);
-- address, password and client; and `saved`, from the `close` of an earlier session.
function session.new(options)
	return setmetatable({
		options = options,
		changes = Changes.new(options.client, options.saved),
		queries = {},
		is_attached = false,
		retry_us = 0,
	}, session)
end

-- A lasting fault is logged once.
local function complain(self, text)
	if text ~= self.complaint then
		self.complaint = text
		minetest.log("warning", ("[survivald] %s: %s"):format(self.options.address, text))
	end
end

local function answer(self, request, reply)
	local problem = wire.error(reply)
	if request.done then
		request.done(not problem and reply or nil, problem or nil)
	end
	if problem and (not request.done or request.is_logged) and not problem:find("^DEAD") then
		complain(self, request.words[1] .. ": " .. problem)
	end
end

-- Makes a change at most once, and then calls done(reply) or done(nil, error). An error is logged
-- if there is no `done`, or with `is_logged`. Gives false, and calls nothing, if too many wait.
function session:change(words, done, is_logged, can_wait)
	if self.changes:is_full() then
		complain(self, "too many changes are waiting, so new ones are refused")
		return false
	end
	local actor = roster.by_id[words[2]]
	if actor then
		actor.may_be_in_play = true
	end
	local change = self.changes:add(words, done, actor and actor.id)
	change.is_logged, change.can_wait = is_logged, can_wait
	return true
end

local function refuse_query(self, done)
	done(nil, "survivald is not connected: " .. (self.complaint or "it has yet to answer"))
end

-- Reads something with the next frame, and then calls done(reply) or done(nil, error).
function session:query(words, done)
	if self.is_attached then
		self.queries[#self.queries + 1] = {words = words, done = done}
	else
		refuse_query(self, done)
	end
end

-- The first spawn of a visit drops the inputs of the last one. Later ones keep what mods have set.
local function spawn(self, actor)
	local words = {"ACTOR.SPAWN", actor.id, not actor.has_joined and "FRESH" or nil}
	-- The queue may be full of changes that wait for this very spawn.
	if self.changes:is_full() and not self.is_attached then
		return
	end
	actor.is_spawning, actor.may_be_in_play = true, true
	self.changes:add(words, function(reply, problem)
		actor.is_spawning, actor.has_joined = false, actor.has_joined or not problem
		actor.was_playing = reply == "playing"
		roster.resend_inputs(actor)
		-- In a fleet the actor comes later. Asking again now and then outlasts a join that fails.
		actor.is_joining = reply == "joining"
		if problem or actor.is_joining then
			actor.retry_us = minetest.get_us_time() + RETRY_US
		end
	end, actor.id).is_logged = true
end

function session:join(id)
	local actor = roster.add(id)
	spawn(self, actor)
	return actor
end

-- This goes into a full queue too, or the actor would starve while its player is away.
function session:leave(actor)
	roster.remove(actor)
	if actor.may_be_in_play then
		self.changes:add({"ACTOR.END", actor.id, "quit"}, nil, actor.id)
	end
end

-- Whether another server of the fleet has taken this actor, by this event. To spawn it again would
-- take it back from where it now plays.
function session.is_superseded(event, actor)
	return event.type == "superseded" and not (actor.seat or actor.is_spawning or actor.is_joining)
end

local function disconnect(self, problem)
	local is_unreached = not (self.wire and self.has_been_answered)
	if not (is_unreached and self.options.has_another_address()) then
		complain(self, problem .. "; the game goes on from its last values")
		self.retry_us = minetest.get_us_time() + RETRY_US
	end
	if self.wire then
		self.wire:close()
	end
	local asked = {self.trip and self.trip.queries or {}, self.queries}
	self.wire, self.trip, self.is_attached, self.queries = nil, nil, false, {}
	for _, queries in ipairs(asked) do
		for _, query in ipairs(queries) do
			refuse_query(self, query.done)
		end
	end
end

local function start_trip(self, trip, commands)
	self.trip, trip.deadline_us = trip, minetest.get_us_time() + REPLY_TIMEOUT_US
	local sent, problem = pcall(self.wire.send, self.wire, commands)
	if not sent then
		disconnect(self, problem)
	end
end

local function finish_attach(self, _, replies)
	self.has_been_answered = true
	local store, status = attach.read(replies)
	if not store then
		return disconnect(self, status)
	end
	local dropped = {}
	if store.fresh == 1 then
		if self.last_event then
			complain(self, "the store is not as this game left it; going on from what it holds")
		end
		self.last_event, dropped = store.last_event, self.changes:start_over(store)
	end
	self.is_attached, self.needs_rules, self.complaint = true, true, nil
	self.is_in_fleet = status.fleet ~= "off"
	minetest.log("action",
		("[survivald] attached to %s as %s"):format(self.options.address, self.changes.client))
	for _, change in ipairs(dropped) do
		answer(self, change, {error = "UNKNOWN the store changed before this was answered"})
	end
end

local function finish_rules(self, _, replies)
	local is_read, rules = pcall(read.rules, replies[1])
	if not is_read then
		return disconnect(self, wire.error(replies[1]) or wire.STRANGER)
	elseif not (self.rules and self.rules.digest == rules.digest) then
		self.rules = rules
	end
	self.needs_rules, self.needs_watch = false, true
end

-- Map travel, an operator or a new store may have taken an actor out of play.
local function seat_the_unseated(self)
	for actor in pairs(roster.unseated) do
		if actor.was_playing then
			-- It was in play before its player came, so only a new watch gives all its values.
			actor.was_playing, self.needs_watch = false, true
		elseif not actor.is_spawning and minetest.get_us_time() >= (actor.retry_us or 0) then
			spawn(self, actor)
		end
	end
end

local function take_frame(self, json)
	local is_read, frame, values, count = pcall(read.frame, json)
	if not (is_read and pcall(roster.take_frame, frame, values, count, self.rules.fields)) then
		return disconnect(self, wire.error(json) or wire.STRANGER)
	end
	if frame.refused then
		complain(self, "GAME.SYNC: " .. frame.refused)
	end
	self.needs_rules = frame.rules ~= nil and frame.rules ~= self.rules.digest
	if frame.events then
		self.last_event = frame.last_event
		for _, event in ipairs(frame.events) do
			self.options.on_event(event)
		end
	end
	seat_the_unseated(self)
end

local function finish_frame(self, trip, replies)
	for _, reply in ipairs(replies) do
		-- A daemon that cannot save has run nothing, so the same changes are sent again later.
		if wire.error(reply) and reply.error:find("^STORAGE") then
			return disconnect(self, reply.error)
		end
	end
	local queries = trip.queries
	trip.queries = nil
	self.changes:acknowledge(trip.changes)
	for i, change in ipairs(trip.changes) do
		answer(self, change, replies[i])
	end
	for i, query in ipairs(queries) do
		answer(self, query, replies[#trip.changes + i])
	end
	if trip.watches then
		-- The rules can change between reading them and naming their fields.
		if wire.error(replies[#replies - 1]) then
			return disconnect(self, "GAME.WATCH: " .. replies[#replies - 1].error)
		end
		roster.free_seats()
	end
	take_frame(self, replies[#replies])
end

-- The read comes last, so that it shows what the changes did.
local function start_frame(self)
	local trip = {
		finish = finish_frame, changes = self.changes:next_batch(roster.must_wait),
		queries = self.queries, watches = self.needs_watch,
	}
	local commands = {}
	self.queries, self.needs_watch = {}, false
	for i, change in ipairs(trip.changes) do
		commands[i] = wire.numbered_command(self.changes.client, change.number, change.words)
	end
	for _, query in ipairs(trip.queries) do
		commands[#commands + 1] = wire.command(query.words)
	end
	if trip.watches then
		local fields = table.concat(self.rules.fields, ",")
		commands[#commands + 1] = wire.command({"GAME.WATCH", fields, "AFTER", self.last_event, "JSON"})
	end
	commands[#commands + 1] = roster.sync_command(self.rules.inputs)
	start_trip(self, trip, commands)
end

-- Takes the replies to the last round trip, if they have come.
function session:receive()
	local trip = self.trip
	if not trip then
		return
	end
	local is_open, replies = pcall(self.wire.receive, self.wire)
	if not is_open then
		disconnect(self, replies)
	elseif replies then
		trip.finish(self, trip, replies)
		self.trip = nil
	elseif minetest.get_us_time() > trip.deadline_us then
		disconnect(self, "no reply in 5 s")
	end
end

-- Whether anything is to be sent that should not wait for another step.
function session:is_pressed()
	for _, change in ipairs(self.changes.queue) do
		if not change.can_wait then
			return true
		end
	end
	return #self.queries > 0
end

-- Starts the next round trip, unless one is under way.
function session:send()
	if not self.wire and minetest.get_us_time() >= self.retry_us then
		local is_open, socket = pcall(self.options.connect)
		if not is_open then
			return disconnect(self, socket)
		end
		self.wire, self.has_been_answered = wire.new(socket), false
	end
	if not self.wire or self.trip then
		return
	elseif not self.is_attached then
		start_trip(self, {finish = finish_attach},
			attach.commands(self.options.password, self.changes, self.last_event))
	elseif self.needs_rules then
		start_trip(self, {finish = finish_rules}, {wire.command({"WORLD.RULES", "JSON"})})
	else
		start_frame(self)
	end
end

-- Sends what is waiting and detaches, calling wait() between tries until it gives false. Gives
-- what could not be sent, if anything, for the next session.
function session:close(wait)
	for _, actor in ipairs(roster.listing) do
		self:leave(actor)
	end
	repeat
		self:receive()
		if self.is_attached and not self.trip and #self.changes.queue == 0 then
			start_trip(self, {finish = function() self.is_attached = false end},
				{wire.command({"GAME.DETACH"})})
		elseif self.is_attached then
			self:send()
		end
	until not (self.is_attached and wait())
	return #self.changes.queue > 0 and self.changes:save() or nil
end

return session
