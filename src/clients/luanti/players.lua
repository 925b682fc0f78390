-- Each player's step: inputs from the engine, and values back into it.

local session, roster, news, parts = ...
local health, movement, downed, hud = parts.health, parts.movement, parts.downed, parts.hud

local DRAW_SECONDS = 0.25
local CROWD = 50 -- with more players, keys are read in every other step
-- A turn of several players costs far less than they would apart, each with cold caches.
local SURVEY_SECONDS, MOST_SURVEYED = 1, 10

local rules, life_stat
local layout = hud.lay_out(nil)
local acting, drawing = {}, {} -- followers of values: told in each step, and for each drawing

local function feel_air(actor)
	roster.set_input(actor, "ambient", parts.climate(actor.player:get_pos()))
end

minetest.register_on_joinplayer(function(player)
	local actor = session:join(player:get_player_name())
	actor.player = player
	health.join(actor)
	movement.join(actor)
	hud.build(actor, layout)
	feel_air(actor)
end)

minetest.register_on_leaveplayer(function(player)
	local actor = roster.by_id[player:get_player_name()]
	if actor then
		movement.leave(actor)
		session:leave(actor)
	end
end)

-- The player is on another server of the fleet now, and would have no stats on this one.
survivald.register_on_event(function(event)
	local actor = roster.by_id[event.actor]
	if actor and session.is_superseded(event, actor) then
		movement.leave(actor)
		roster.remove(actor)
		minetest.kick_player(actor.id, "You have joined another server.")
	end
end)

local function pause_of(actor)
	return not session.is_attached and "Survival stats are on hold" or
		actor.is_joining and "Joining…" or nil
end

local function show_notices(actor)
	hud.show_notices(actor, pause_of(actor))
end

local function follow_bar(bar)
	local follower
	follower = news.follow(function(actor)
		news.ignore(follower, actor, hud.show_bar(actor, bar))
	end, {bar.name, bar.min, bar.max})
	return follower
end

local function adopt_rules()
	rules, life_stat = session.rules, nil
	layout = hud.lay_out(rules)
	news.forget_followers()
	acting = {
		news.follow(downed.follow, {"life"}),
		news.follow(movement.follow, {"life", "speed"}),
	}
	drawing = {news.follow(show_notices, {"life", "states", "effects", "downed_ms", "effects_ms"})}
	for _, stat in ipairs(rules.stats) do
		if stat.name == rules.life then
			life_stat = stat
			table.insert(acting, health.follow(stat))
		end
	end
	for i, bar in ipairs(layout.bars) do
		drawing[i + 1] = follow_bar(bar)
	end
	for _, actor in ipairs(roster.listing) do
		hud.build(actor, layout)
		show_notices(actor)
	end
end

local function settle(actor)
	for i, bar in ipairs(layout.bars) do
		if hud.is_at_rest(actor, bar) then
			news.ignore(drawing[i + 1], actor, hud.show_bar(actor, bar, true))
		end
	end
end

local since_surveyed, place = 0, 0

local function survey(seconds)
	since_surveyed = since_surveyed + seconds
	if since_surveyed < SURVEY_SECONDS then
		return
	end
	local listing = roster.listing
	since_surveyed = 0
	for _ = 1, math.min(#listing, MOST_SURVEYED) do
		place = place % #listing + 1
		local actor = listing[place]
		feel_air(actor)
		health.survey(actor)
		movement.glance(actor)
		if actor.values then
			settle(actor)
		end
	end
end

local since_drawn, was_attached = 0, nil

-- Otherwise a pause begins only for one who has no seat, and ends with its values.
local function follow_pauses()
	if session.is_attached ~= was_attached then
		was_attached = session.is_attached
		for _, actor in ipairs(roster.listing) do
			show_notices(actor)
			movement.glance(actor)
		end
	end
	for actor in pairs(roster.unseated) do
		if pause_of(actor) ~= actor.view.pause then
			show_notices(actor)
		end
	end
end

local function draw(seconds)
	since_drawn = since_drawn + seconds
	if since_drawn >= DRAW_SECONDS then
		since_drawn = 0
		news.tell(drawing, roster.by_seat)
		follow_pauses()
	end
end

local is_off_beat = false

-- Gives true for a step that has read no keys, and so needs no round trip for them.
return function(seconds)
	if session.rules ~= rules then
		adopt_rules()
	end
	news.tell(acting, roster.by_seat)
	health.step(life_stat)
	movement.step()
	is_off_beat = #roster.listing > CROWD and not is_off_beat
	if not is_off_beat then
		movement.read_keys()
	end
	draw(seconds)
	survey(seconds)
	return is_off_beat
end
