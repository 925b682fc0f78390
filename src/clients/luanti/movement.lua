-- Keys become the `sprinting` input, and the `speed` stat becomes the player's speed.

local session, roster, physics, anchor = ...

local MOVEMENT_KEYS, AUX1_KEY = 0x0f, 0x20
local MOST_READ = 100 -- players at a time
local band = bit.band
local is_seated = minetest.global_exists("player_api") and player_api.player_attached or {}

local stopped = {} -- by this mod or another; these are looked at in every step
local due = {} -- the actors to look at in the next step
local by_player, is_setting = {}, false

local function factor_of(actor)
	local values = actor.values
	-- The dead have no keys, and need their brakes.
	if not values or values.life == "dead" then
		return 1
	end
	local speed = values.life == "downed" and 0 or math.max(values.speed or 1, 0)
	return (session.is_attached or actor.inputs.sprinting == 1) and speed or math.min(speed, 1)
end

local movement = {}

function movement.follow(actor)
	local factor = factor_of(actor)
	is_setting = true
	local is_set = physics.set_factor(actor, factor)
	is_setting = false
	stopped[actor] = factor == 0 or not is_set or nil
	if factor == 0 then
		anchor.hold(actor)
	else
		anchor.release(actor)
	end
end

local function decide_sprint(actor)
	local sprints = actor.wants_to_sprint and
		not (stopped[actor] or is_seated[actor.id] or actor.player:get_attach())
	roster.set_input(actor, "sprinting", sprints and 1 or 0)
	-- A vehicle can vanish with no call, and while the daemon is away no new speed will come.
	if sprints ~= actor.wants_to_sprint or (not session.is_attached and actor.speed.factor > 1) then
		due[actor] = true
	end
end

local has_wrapped = false

-- No callback tells of a boat that is boarded, or of an override that another mod has written. All
-- objects share these methods, which can be reached only through one of them.
local function wrap_methods(methods)
	has_wrapped = true
	for _, name in ipairs({"set_attach", "set_physics_override"}) do
		local method = methods[name]
		methods[name] = function(object, ...)
			if by_player[object] and not is_setting then
				due[by_player[object]] = true
			end
			return method(object, ...)
		end
	end
end

function movement.join(actor)
	if not has_wrapped then
		wrap_methods(getmetatable(actor.player))
	end
	by_player[actor.player], actor.wants_to_sprint = actor, false
	physics.join(actor)
	decide_sprint(actor)
end

function movement.leave(actor)
	stopped[actor], due[actor], by_player[actor.player] = nil, nil, nil
	anchor.release(actor)
end

-- By the actors' places in `listing`, so that keys which are as they were touch no actor.
local listing, players, last_keys, place = nil, {}, {}, 0

function movement.read_keys()
	if listing ~= roster.listing or #listing ~= #players then
		listing, players, last_keys = roster.listing, {}, {}
		for i, actor in ipairs(listing) do
			players[i], last_keys[i] = actor.player, false
		end
	end
	local get_keys = players[1] and players[1].get_player_control_bits
	for _ = 1, math.min(#players, MOST_READ) do
		place = place % #players + 1
		local keys = band(get_keys(players[place]), MOVEMENT_KEYS + AUX1_KEY)
		if keys ~= last_keys[place] then
			last_keys[place] = keys
			local actor = listing[place]
			actor.wants_to_sprint = band(keys, AUX1_KEY) ~= 0 and band(keys, MOVEMENT_KEYS) ~= 0
			decide_sprint(actor)
		end
	end
end

function movement.glance(actor)
	if actor.speed.factor ~= 1 or factor_of(actor) ~= 1 then
		movement.follow(actor)
	end
	decide_sprint(actor)
end

function movement.step()
	for actor in pairs(stopped) do
		movement.follow(actor)
	end
	if next(due) then
		local listed = due
		due = {}
		for actor in pairs(listed) do
			if not actor.has_left then
				movement.glance(actor)
			end
		end
	end
end

return movement
