-- Loads the mod's parts and drives them. Only this file holds what mod security forbids.

local insecure = minetest.request_insecure_environment()
if not insecure then
	error("survivald needs a socket: add it to secure.trusted_mods in minetest.conf", 0)
end

-- LuaJIT gains on the loops over a frame's values. The other parts mostly call the engine, and to
-- compile them takes longer than it saves.
local COMPILED = {replies = true, news = true}

local function load(name, ...)
	local part = assert(loadfile(minetest.get_modpath("survivald") .. "/" .. name .. ".lua"))
	if minetest.global_exists("jit") and not COMPILED[name] then
		jit.off(part, true)
	end
	return part(...)
end

local settings = load("settings")

-- Plain "socket" is a Lua file, which fails under mod security.
local function require_socket(name)
	local found, library = pcall(insecure.require, name)
	if not found then
		error("survivald needs LuaSocket for Lua 5.1 (Debian's lua-socket): " .. library, 0)
	end
	return library
end

local core_socket = require_socket("socket.core")
local host, port = settings.address:match("^%[?([^/]-)%]?:(%d+)$")
local new_socket = host and core_socket.tcp or require_socket("socket.unix").stream
local untried = {}

-- A name may have several addresses, such as ::1 and 127.0.0.1. Each call gives the next.
local function next_address()
	if #untried == 0 then
		local found, problem = core_socket.dns.getaddrinfo(host)
		untried = found or error(problem, 0)
	end
	return table.remove(untried, 1).addr
end

local function connect()
	local address = host and next_address() or settings.address
	local socket = assert(new_socket())
	socket:settimeout(0)
	local connected, problem = socket:connect(address, port)
	if not connected and problem ~= "timeout" then
		socket:close()
		error(problem, 0)
	end
	if host then
		socket:setoption("tcp-nodelay", true)
	end
	return socket
end

local function read_password()
	local file, problem = insecure.io.open(settings.password_file, "rb")
	local text = file and file:read("*a")
	if not text then
		error("secure.survivald_password_file cannot be read: " .. (problem or "it is no file"), 0)
	end
	file:close()
	return (text:gsub("^\239\187\191", ""):gsub("[\r\n]+$", ""))
end

local listeners = {}
local wire, world, news = load("wire"), load("world"), load("news")
local roster = load("roster", wire, news)
local session = load("session", wire, load("changes"), roster, load("attach", wire),
	load("replies")).new({
	address = settings.address,
	connect = connect,
	has_another_address = function() return #untried > 0 end,
	password = settings.password_file ~= "" and read_password() or nil,
	client = world.client_name(),
	saved = world.take_unsent(),
	on_event = function(event)
		for _, listener in ipairs(listeners) do
			listener(event)
		end
	end,
})

survivald = {}

function survivald.register_on_event(listener)
	listeners[#listeners + 1] = listener
end

function survivald.get(name)
	local actor = roster.by_id[name]
	return actor and roster.copy_values(actor)
end

function survivald.change(words, done)
	local texts = {}
	for i, word in ipairs(words) do
		texts[i] = tostring(word)
	end
	assert(#texts > 0, "survivald.change needs a command")
	return session:change(texts, done)
end

function survivald.is_connected()
	return session.is_attached
end

local causes, anchor = load("causes"), load("anchor")
load("food", session, roster, settings)
load("chat", session, roster, wire)
load("names", session)
load("sleep", session, roster)
local step = load("players", session, roster, news, {
	health = load("health", session, roster, news, causes),
	movement = load("movement", session, roster, load("physics"), anchor),
	downed = load("downed", session, roster),
	climate = load("climate", settings),
	hud = load("hud", settings),
})

minetest.register_globalstep(function(seconds)
	session:receive()
	local is_off_beat = step(seconds)
	if not is_off_beat or session:is_pressed() then
		session:send()
	end
end)

minetest.register_on_shutdown(function()
	local deadline_us = minetest.get_us_time() + settings.shutdown_wait * 1e6
	world.keep_unsent(session:close(function()
		core_socket.sleep(0.002)
		return minetest.get_us_time() < deadline_us
	end))
end)
