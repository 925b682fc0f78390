-- The actors that the game wants in play: their inputs going out, and their values coming back.

local wire, news = ...

-- An actor has `values` from its first frame on. It has a `seat` while the daemon's frames have it
-- in play, and is otherwise `unseated`.
local roster = {by_id = {}, by_seat = {}, listing = {}, unseated = {}}

local by_seat = roster.by_seat
local unsent, unsent_count = {}, 0 -- an actor and an input's name, over and over

function roster.add(id)
	local actor = {id = id, inputs = {}, is_unsent = {}}
	roster.by_id[id], roster.unseated[actor] = actor, true
	table.insert(roster.listing, actor)
	return actor
end

-- The listing is replaced, since a caller may be in the middle of it.
function roster.remove(actor)
	local others = {}
	for _, other in ipairs(roster.listing) do
		others[#others + 1] = other ~= actor and other or nil
	end
	actor.has_left = true
	roster.listing, roster.by_id[actor.id], roster.unseated[actor] = others, nil, nil
end

local function send_input(actor, name)
	if not actor.is_unsent[name] then
		actor.is_unsent[name] = true
		unsent[unsent_count + 1], unsent[unsent_count + 2], unsent_count = actor, name, unsent_count + 2
	end
end

-- One who has no seat gets all its inputs sent when it is given one.
function roster.set_input(actor, name, value)
	if actor.inputs[name] ~= value then
		actor.inputs[name] = value
		if actor.seat then
			send_input(actor, name)
		end
	end
end

function roster.resend_inputs(actor)
	for name in pairs(actor.inputs) do
		send_input(actor, name)
	end
end

-- A change for a player who is not in play yet, as in a fleet's join, would be lost to PARKED.
function roster.must_wait(change)
	local command = change.words[1]
	return roster.unseated[roster.by_id[change.actor]] and command ~= "ACTOR.SPAWN" and
		command ~= "ACTOR.END"
end

local words = {"GAME.SYNC"} -- reused, so that a step makes less garbage

-- Setting an input twice does no harm, so it needs no number.
function roster.sync_command(known_inputs)
	local count = 1
	for i = 1, unsent_count, 2 do
		local actor, name = unsent[i], unsent[i + 1]
		unsent[i], actor.is_unsent[name] = false, false
		if known_inputs[name] and not actor.has_left then
			words[count + 1], words[count + 2], words[count + 3] = actor.id, name, actor.inputs[name]
			count = count + 3
		end
	end
	unsent_count = 0
	return wire.command(words, count)
end

local function free_seat(seat)
	local actor = by_seat[seat]
	by_seat[seat] = nil
	if actor then
		actor.seat, actor.values = nil, news.copy_seat(seat)
		roster.unseated[actor] = not actor.has_left or nil
	end
end

-- A new watch gives out the seats anew.
function roster.free_seats()
	for seat in pairs(by_seat) do
		free_seat(seat)
	end
end

local function take_seats(left, joined)
	for _, seat in ipairs(left) do
		free_seat(seat)
	end
	for i = 1, #joined, 2 do
		local seat, actor = joined[i], roster.by_id[joined[i + 1]]
		free_seat(seat)
		by_seat[seat] = actor
		if actor then
			actor.seat, actor.values, actor.is_joining = seat, news.open_seat(seat), false
			roster.unseated[actor] = nil
			roster.resend_inputs(actor)
		end
	end
end

-- The last three are for news.take.
function roster.take_frame(frame, values, count, fields)
	if frame.left or frame.joined then
		take_seats(frame.left or {}, frame.joined or {})
	end
	news.take(values, count, fields)
end

-- A table of its own; nil before the actor's first frame.
function roster.copy_values(actor)
	return actor.seat and news.copy_seat(actor.seat) or actor.values and table.copy(actor.values)
end

return roster
