-- A bar above the hotbar for each stat that has a maximum, and notices above them. Only what has
-- changed is sent.

local settings = ...

local WIDTH, HEIGHT, ICON = 190, 18, 24
local LEFT, RIGHT, LOWEST, ROW = -WIDTH - 14, ICON + 20, -80, 28
local MOST_BARS = 16
-- Each change costs a packet, so a bar that creeps waits until it is this many pixels out.
local NOTICEABLE = 4

-- Stamina changes too fast for a number to be read, and moves in longer steps until it rests.
local LOOKS = {
	health = {color = "#d8353a"},
	food = {color = "#d98a26"},
	stamina = {color = "#43a836", has_no_number = true, noticeable = WIDTH / 10},
	temperature = {color = "#2f8fd0", format = "%.1f °C", parts = 10},
}
local OTHER_COLORS = {"#2bb3b1", "#9a5fd0", "#c9b21f", "#d0609c", "#8a939c"}

local textures = {}
for _, file in ipairs(minetest.get_dir_list(minetest.get_modpath("survivald") .. "/textures")) do
	textures[file] = true
end

-- The field was renamed in Luanti 5.9.
local TYPE_FIELD = minetest.features.hud_def_type_field and "type" or "hud_elem_type"

local function title(name)
	return (name:gsub("_", " "):gsub("^%l", string.upper))
end

-- The first four fill two rows, column by column. The rest go above them.
local function place(index)
	local column, row = (index - 1) % 2, math.floor((index - 1) / 2)
	if index <= 4 then
		column, row = row, 1 - column
	end
	return column == 0 and LEFT or RIGHT, LOWEST - row * ROW
end

local function new_bar(stat, index)
	local look, icon = LOOKS[stat.name] or {}, "survivald_" .. stat.name .. ".png"
	local bar = {name = stat.name, min = stat.min, max = stat.max, index = index,
		icon = textures[icon] and icon, color = look.color or OTHER_COLORS[index % #OTHER_COLORS + 1],
		has_no_number = look.has_no_number, format = look.format, parts = look.parts}
	bar.x, bar.y = place(index)
	bar.noticeable = look.noticeable or NOTICEABLE
	bar.prefix = bar.icon and "" or title(stat.name) .. " "
	return bar
end

local hud = {}

-- Gives the layout for these rules, which are nil until the daemon has told them.
function hud.lay_out(rules)
	local layout = {bars = {}, top = LOWEST - ROW, has_hearts = true}
	for _, stat in ipairs(rules and rules.stats or {}) do
		if stat.max and not settings.hidden_bars[stat.name] and #layout.bars < MOST_BARS then
			local bar = new_bar(stat, #layout.bars + 1)
			layout.bars[bar.index], layout.top = bar, math.min(layout.top, bar.y)
			layout.has_hearts = layout.has_hearts and stat.name ~= rules.life
		end
	end
	-- The bubbles' own place is under the bars.
	minetest.hud_replace_builtin("breath", {
		[TYPE_FIELD] = "statbar", position = {x = 0.5, y = 1}, text = "bubble.png",
		text2 = "bubble_gone.png", number = 20, size = {x = 19, y = 19},
		offset = {x = RIGHT, y = layout.top - 34},
	})
	return layout
end

local function add(view, kind, x, y, definition)
	definition[TYPE_FIELD] = kind
	definition.position = definition.position or {x = 0.5, y = 1}
	definition.offset = {x = x, y = y}
	view.ids[#view.ids + 1] = view.player:hud_add(definition)
	return view.ids[#view.ids]
end

local function add_image(view, x, y, texture, scale, z_index)
	return add(view, "image", x, y,
		{text = texture, scale = scale, alignment = {x = 1, y = 0}, z_index = z_index})
end

local function add_text(view, x, y, color, definition)
	definition.text, definition.number, definition.style, definition.z_index = "", color, 1, 3
	return add(view, "text", x, y, definition)
end

-- survivald_bar.png is one pixel wide, so its scale is its width.
local function add_bar(view, bar)
	if bar.icon then
		add_image(view, bar.x - ICON - 6, bar.y, bar.icon, {x = 2, y = 2}, 1)
	end
	add_image(view, bar.x - 2, bar.y, "survivald_bar.png^[multiply:#14161c^[opacity:210",
		{x = WIDTH + 4, y = (HEIGHT + 4) / HEIGHT}, 1)
	return {
		width = 0,
		fill = add_image(view, bar.x, bar.y, "survivald_bar.png^[multiply:" .. bar.color,
			{x = 0, y = 1}, 2),
		label = add_text(view, bar.x + WIDTH / 2, bar.y, 0xffffff, {}),
	}
end

-- Gives the actor a `view` of this layout, in place of any that it had.
function hud.build(actor, layout)
	local player, view = actor.player, {player = actor.player, ids = {}, texts = {}}
	for _, id in ipairs(actor.view and actor.view.ids or {}) do
		player:hud_remove(id)
	end
	player:hud_set_flags({healthbar = layout.has_hearts})
	for i, bar in ipairs(layout.bars) do
		view[i] = add_bar(view, bar)
	end
	view.notice = add_text(view, 0, layout.top - 48, 0xffd54a, {})
	view.banner = add_text(view, 0, 0, 0xff5555, {position = {x = 0.5, y = 0.35}, size = {x = 2}})
	actor.view = view
end

local function set_text(view, id, text)
	if text ~= (view.texts[id] or "") then
		view.texts[id] = text
		view.player:hud_change(id, "text", text)
	end
end

-- Whole numbers are rounded up, so that only nothing shows as 0. Gives the values between which
-- the number stays the same.
local function show_number(view, bar, value, span)
	local shown, parts = view[bar.index], bar.parts or (span < 10 and 10)
	local number = parts and math.floor(value * parts + 0.5) / parts or math.ceil(value)
	if number ~= shown.number then
		shown.number = number
		local format = bar.format or parts and "%.1f" or "%d"
		set_text(view, shown.label, bar.prefix .. format:format(number))
	end
	if parts then
		return number - 0.5 / parts, number + 0.5 / parts
	end
	return number - 1, number
end

local scale = {y = 1} -- reused, so that a step makes less garbage

-- Gives the values between which the bar needs no new drawing, if it could be drawn.
function hud.show_bar(actor, bar, is_exact)
	local view, values = actor.view, actor.values
	local shown, value, min = view[bar.index], values[bar.name], values[bar.min] or 0
	if not (value and values[bar.max]) then
		return -- the rules are newer than the values
	end
	local span = values[bar.max] - min
	local width = span > 0 and math.ceil(WIDTH * math.max(0, math.min((value - min) / span, 1))) or 0
	if width ~= shown.width and
		(is_exact or width % WIDTH == 0 or math.abs(width - shown.width) >= bar.noticeable) then
		shown.width, scale.x = width, width
		view.player:hud_change(shown.fill, "scale", scale)
	end
	local low = min + math.max(shown.width - bar.noticeable, 0) * span / WIDTH
	local high = min + math.min(shown.width + bar.noticeable - 1, WIDTH - 1) * span / WIDTH
	high = shown.width == WIDTH and math.huge or high
	if bar.has_no_number then
		return low, high
	end
	local number_low, number_high = show_number(view, bar, value, span)
	return math.max(low, number_low), math.min(high, number_high)
end

-- Whether the bar moves in long steps, and its value is as it was at the last call.
function hud.is_at_rest(actor, bar)
	if bar.noticeable == NOTICEABLE then
		return false
	end
	local shown, value = actor.view[bar.index], actor.values[bar.name]
	local last = shown.last_value
	shown.last_value = value
	return value == last
end

local function describe_time(ms)
	local seconds = math.ceil(ms / 1000)
	return seconds < 100 and seconds .. " s" or math.ceil(seconds / 60) .. " min"
end

-- As in "Hungry   Too cold   Poison ×2 (18 s)".
local function describe(values)
	local names, times = {}, {}
	for name, ms in values.effects_ms:gmatch("([^,:]+):(%d+)") do
		times[name] = " (" .. describe_time(tonumber(ms)) .. ")"
	end
	for name, stacks in (values.states .. "," .. values.effects):gmatch("([^,:]+):?(%d*)") do
		names[#names + 1] = title(name) .. ((tonumber(stacks) or 1) > 1 and " ×" .. stacks or "") ..
			(times[name] or "")
	end
	return table.concat(names, "   ")
end

local function describe_fall(values)
	local time = values.downed_ms >= 0 and ": " .. describe_time(values.downed_ms) .. " left" or ""
	return values.life == "downed" and "You are down" .. time or ""
end

-- `pause` says why the values stand still, if they do.
function hud.show_notices(actor, pause)
	local view, values = actor.view, actor.values
	view.pause = pause
	set_text(view, view.notice, pause or values and describe(values) or "")
	set_text(view, view.banner, values and describe_fall(values) or "")
end

return hud
