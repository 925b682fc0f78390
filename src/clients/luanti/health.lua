-- The daemon owns health, and the engine's hit points mirror it, so that the death screen and other
-- mods still work. Whatever changes them goes to the daemon. They follow at once, down to 1, since
-- the engine works out the next change from them.

local session, roster, news, causes = ...

-- These marks are saved with the player, so they agree with the rest of it after a crash.
local HAS_DIED = "survivald:has_died" -- the engine has played the daemon's present death
local IS_PAUSED = "survivald:is_paused" -- by this mod, for being immortal
local SPAN = "survivald:span" -- of the life stat, for hits that come before the player's values
local PRESET_SPAN = 100

local actors = roster.by_id
local due = {} -- the actors to mirror in this step
local follower -- of the life stat
local is_mirroring, is_kill_command = false, false

local function is_immortal(player)
	return (player:get_armor_groups().immortal or 0) ~= 0
end

-- Until it is answered, a change counts as `gain` towards the mirror.
local function send(actor, words, gain, can_wait)
	local is_queued = session:change(words, function()
		actor.unanswered = actor.unanswered - 1
		actor.gain, due[actor] = actor.unanswered > 0 and actor.gain - gain or 0, true
	end, true, can_wait)
	if is_queued then
		actor.unanswered, actor.gain = actor.unanswered + 1, actor.gain + gain
	end
	return is_queued
end

-- Hit points are rounded up, so a change that reaches either end takes one more, to be sure of it.
-- Each of these two gives the change that the engine is to make now.
local function heal(actor, hp, change)
	local point = actor.span / actor.hp_max
	change = math.min(change, actor.hp_max - hp)
	if actor.is_downed and change > 1 then
		local health = (hp + change) * point
		session:change({"ACTOR.DO", actor.id, "revive"})
		local words = {"ACTOR.SET", actor.id, session.rules.life, actor.least + health}
		return send(actor, words, health) and change or 0
	end
	local amount = (hp + change == actor.hp_max and change + 1 or change) * point
	change = actor.is_downed and 0 or change
	return send(actor, {"ACTOR.DO", actor.id, "heal", amount}, change * point) and change or 0
end

local function hurt(actor, hp, change, reason)
	local point = actor.span / actor.hp_max
	local amount = (hp + change <= 0 and not actor.is_downed and 1 - change or -change) * point
	-- set_hp(0) means death, not downed. At 1 hit point, it may be only another mod's tick of harm.
	local kills = reason.type == "set_hp" and hp + change == 0 and (hp > 1 or is_kill_command)
	local words = kills and {"ACTOR.KILL", actor.id} or {"ACTOR.DO", actor.id, "damage", amount}
	local is_shown_whole = hp + change >= 1
	change = math.max(change, 1 - hp)
	words = causes.add(words, actor, reason)
	return send(actor, words, change * point, is_shown_whole) and change or 0
end

local function forward(actor, change, reason)
	local player = actor.player
	local hp = player:get_hp()
	if change == 0 or hp == 0 or (change < 0 and is_immortal(player)) then
		return 0
	end
	actor.hp_max = player:get_properties().hp_max
	return change > 0 and heal(actor, hp, change) or hurt(actor, hp, change, reason)
end

-- Other mods' modifiers, such as armour, must act on a hit before it is forwarded, and not at all
-- on the mirror. The engine has no way to ask for that order, so they are called from here.
minetest.after(0, function()
	local modifiers = minetest.registered_on_player_hpchanges.modifiers
	local others = {}
	while #modifiers > 0 do
		others[#others + 1] = table.remove(modifiers)
	end
	minetest.register_on_player_hpchange(function(player, change, reason)
		local is_clamp = reason.type == "set_hp" and reason.from == "engine" -- to a lower hp_max
		if reason.survivald or reason.type == "respawn" or is_clamp then
			return change
		end
		for _, modifier in ipairs(others) do
			local is_final
			change, is_final = modifier(player, change, reason)
			if is_final then
				break
			end
		end
		local actor = actors[player:get_player_name()]
		local is_ours = actor and (not session.rules or session.rules.life)
		return is_ours and forward(actor, change, reason) or change
	end, true)
end)

local kill = minetest.registered_chatcommands.kill
if kill then
	local run = kill.func
	function kill.func(...)
		is_kill_command = true
		local is_done, text = run(...)
		is_kill_command = false
		return is_done, text
	end
end

minetest.register_playerevent(function(player, event)
	local actor = event == "properties_changed" and actors[player:get_player_name()]
	if actor then
		actor.hp_max, due[actor] = player:get_properties().hp_max, true
	end
end)

local function respawn(actor)
	actor.is_respawning = session:change({"ACTOR.RESPAWN", actor.id}, function(reply)
		actor.is_respawning, due[actor] = false, true
		if reply and not actor.has_left then
			actor.player:get_meta():set_string(HAS_DIED, "")
		end
	end)
end

minetest.register_on_respawnplayer(function(player)
	local actor = actors[player:get_player_name()]
	if actor and not is_mirroring then
		respawn(actor)
	end
end)

survivald.register_on_event(function(event)
	local actor = actors[event.actor]
	if actor and (event.type == "died" or event.type == "respawned") then
		actor.death = event.type == "died" and event or nil
	end
end)

local function set_hp(actor, hp, reason)
	reason.survivald = true
	actor.player:set_hp(hp, reason)
end

local function mirror_death(actor)
	local meta = actor.player:get_meta()
	if not meta:contains(HAS_DIED) then
		meta:set_int(HAS_DIED, 1)
		set_hp(actor, 0, causes.reason(actor, actor.death))
	elseif actor.player:get_hp() > 0 then
		respawn(actor) -- the player has asked for it, but the request was lost
	end
end

-- A life stat with no maximum is full at the most that it has been.
local function measure(actor, stat)
	local values = actor.values
	actor.least = values[stat.min] or 0
	local span = (values[stat.max] or math.max(values[stat.name], actor.least + actor.span)) -
		actor.least
	if span ~= actor.span and span > 0 then
		actor.span = span
		actor.player:get_meta():set_float(SPAN, span)
	end
end

-- Follows the values rather than the events, so that a missed event does no harm.
local function mirror(actor, stat)
	local player, values = actor.player, actor.values
	local was_dead = actor.is_dead ~= false
	actor.is_dead = values.life == "dead"
	if actor.is_dead then
		return mirror_death(actor)
	elseif was_dead then
		player:get_meta():set_string(HAS_DIED, "")
	end
	if player:get_hp() == 0 then
		is_mirroring = true
		player:respawn()
		is_mirroring = false
	end
	measure(actor, stat)
	local points = (values[stat.name] + actor.gain - actor.least) * actor.hp_max / actor.span
	local hp = math.max(math.min(math.ceil(points - 1e-9), actor.hp_max), 1)
	local point = actor.span / actor.hp_max
	local top = actor.least - actor.gain + hp * point
	news.ignore(follower, actor, top - point * (1 - 1e-6), top)
	if hp ~= player:get_hp() then
		set_hp(actor, hp, {type = "set_hp"})
	end
end

local health = {}

function health.join(actor)
	local player = actor.player
	actor.unanswered, actor.gain, actor.hp_max = 0, 0, player:get_properties().hp_max
	actor.least, actor.span = 0, tonumber(player:get_meta():get(SPAN)) or PRESET_SPAN
end

local function look_again(actor)
	due[actor] = true
end

-- Gives the follower of this life stat.
function health.follow(stat)
	follower = news.follow(look_again, {stat.name, "life", stat.min, stat.max})
	return follower
end

-- `stat` is the life stat, if the rules have one.
function health.step(stat)
	if not next(due) then
		return
	end
	local listed = due
	due = {} -- other mods' callbacks may add to it
	for actor in pairs(listed) do
		local has_value = stat and actor.values and actor.values[stat.name]
		if has_value and not (actor.has_left or actor.is_respawning) then
			mirror(actor, stat)
		end
	end
end

-- An immortal player's time stands still, which covers servers with damage turned off.
function health.survey(actor)
	if not (session.is_attached and actor.values) then
		return
	end
	local player, phase = actor.player, actor.values.phase
	if phase == "playing" and is_immortal(player) then
		player:get_meta():set_int(IS_PAUSED, 1)
		session:change({"ACTOR.PAUSE", actor.id})
	elseif phase == "paused" and player:get_meta():contains(IS_PAUSED) and
		not is_immortal(player) and session:change({"ACTOR.RESUME", actor.id}) then
		player:get_meta():set_string(IS_PAUSED, "")
	end
end

return health
