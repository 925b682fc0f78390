# A client of survivald for Godot 3. Add it to the scene tree, or make it an autoload.
# It makes one round trip a frame, which carries only what changed, on a thread of its own. It never
# blocks, and reconnects by itself.
extends Node

signal attached
signal disconnected(reason)
# After each frame's values have come, and before its events.
signal updated
# Before `updated`, for each actor whose values differ. `values` is what get_values now gives.
signal values_changed(id, values)
# The answer to a change or a query: `ticket` is what its call returned. A ticket of 0 is for the
# client's own commands.
signal replied(ticket, reply)
signal failed(ticket, error)
# Every event, as a Dictionary. Each of the signals below follows its own.
signal event_received(event)
signal state_entered(id, state)
signal state_left(id, state)
signal effect_started(id, effect)
signal effect_ended(id, effect)
signal downed(id, cause)
signal died(id, cause)
signal revived(id)
signal respawned(id)
signal emitted(id, name)
signal join_failed(id, reason)
signal superseded(id, owner)

# For each event that has a signal, the fields that are its arguments.
const EVENT_SIGNALS = {
	"state_entered": ["actor", "state"], "state_left": ["actor", "state"],
	"effect_started": ["actor", "effect"], "effect_ended": ["actor", "effect"],
	"downed": ["actor", "cause"], "died": ["actor", "cause"],
	"revived": ["actor"], "respawned": ["actor"], "emitted": ["actor", "name"],
	"join_failed": ["actor", "reason"], "superseded": ["actor", "owner"],
}
const COMINGS_AND_GOINGS = ["ACTOR.SPAWN", "ACTOR.END"]
const MOST_QUEUED = 10000
# Well within the 4,096 replies that the daemon keeps for a resend.
const MOST_PER_FRAME = 1000
const LARGEST_NUMBER = 1e9
const RETRY_MS = 500
const REPLY_TIMEOUT_MS = 5000
const NOT_SURVIVALD = "what answers there is not survivald"
const TOO_OLD = "the daemon is too old for this client; upgrade survivald"
# What it means when the daemon refuses to let the game in, by the error's code.
const REFUSALS = {
	"NOAUTH": "the daemon wants its password in `password`",
	"NOPERM": "`password` is only a viewer's",
	"ATTACHED": "the daemon is another game's",
}

enum Step {NONE, GREET, ATTACH, FRAME, DETACH}
# A request is an Array of these, since an object takes several times as long to make. Its ticket is
# 0 if it is the client's own, and it has a number for ONCE from when it is first sent.
enum {WORDS, ACTOR, TICKET, NUMBER}

# An IP address, since looking up a name would block.
export var host := "127.0.0.1"
export var port := 7379
export var client_name := "godot"
export var close_timeout_ms := 2000
# What get_value can read: stats, states, effects and the fields of ACTOR.GET. Set it before the
# first frame.
export var fields := PoolStringArray(["life", "health", "food", "stamina", "temperature", "speed"])
# Not exported, so that it is never saved in a scene.
var password := ""

var _courier: Courier
# The round trip that is under way: its step, how many of the changes it has, and its queries.
var _step: int = Step.NONE
var _sent_count := 0
var _sent_queries := []
var _is_attached := false
var _is_watching := false
var _is_in_fleet := false
var _needs_fresh := true
var _has_loaded_unsent := false
var _retry_ms := 0
var _last_problem := ""

var _actors := {} # by id
# A game asks for these two hundreds of times a frame, so they are not behind the Actor.
var _inputs := {} # {input: {id: value}}
var _rows := {} # by id
var _columns := {}
var _absent := {} # the set of Actors that are not known to be in play
var _unsent_inputs := {} # by id: {input: value}
var _changes := [] # the numbered ones come first
var _queries := []
var _last_ticket := 0

var _store_id := ""
var _last_event := "0-0"
var _last_sent := 0
var _last_answered := 0


# One visit of a player, from `spawn` until its last change is answered.
class Actor:
	var id: String
	var spawn_words: Array
	var is_spawning := false
	var is_joining := false
	var has_joined := false
	var may_be_in_play := false
	var retry_ms := 0


class ErrorReply:
	var text: String


# RESP2 over a socket that never blocks.
class Wire:
	const LINE_FEED = 10
	const DEEPEST_REPLY = 16

	var problem := ""
	var replies := []
	var _peer := StreamPeerTCP.new()
	var _is_open := false
	var _unsent := PoolByteArray()
	var _unread := PoolByteArray()
	var _size := 0 # of _unread
	var _expected := 0
	var _position := 0 # -1: more must come before the reply is whole

	# Encoding each word to learn its size is slow, and only text that is not ASCII needs it.
	static func encode(commands: Array, is_ascii := true) -> PoolByteArray:
		var text := ""
		for words in commands:
			text += str("*", words.size(), "\r\n")
			for value in words:
				var word := str(value)
				text += str("$", len(word) if is_ascii else len(word.to_utf8()), "\r\n", word, "\r\n")
		var bytes := text.to_utf8()
		return encode(commands, false) if is_ascii and len(bytes) != len(text) else bytes

	func _init(host: String, port: int):
		if _peer.connect_to_host(host, port) != OK:
			problem = "cannot connect"

	func close():
		_peer.disconnect_from_host()

	func send(commands: Array):
		_unsent = encode(commands)
		_expected = commands.size()
		replies = []
		if _is_open:
			_write()

	# Whether all of the round trip's replies have come.
	func receive() -> bool:
		var size := _peer.get_available_bytes() if _is_open else 0
		if size <= 0 or _unsent:
			_check_connection()
		if size <= 0:
			return false
		var bytes: PoolByteArray = _peer.get_partial_data(size)[1]
		_unread = _unread + bytes if _unread else bytes
		_size = _unread.size()
		var used := 0
		while used < _size and replies.size() < _expected:
			_position = used
			var reply = _parse(0)
			if _position < 0:
				break
			replies.append(reply)
			used = _position
		_unread = _unread.subarray(used, -1) if used < _size else PoolByteArray()
		return replies.size() == _expected

	func _check_connection():
		var status := _peer.get_status()
		if status == StreamPeerTCP.STATUS_CONNECTED:
			if not _is_open:
				_is_open = true
				_peer.set_no_delay(true)
			if _unsent:
				_write()
		elif status != StreamPeerTCP.STATUS_CONNECTING:
			problem = "the connection was closed" if _is_open else "cannot connect"
			_is_open = false

	func _write():
		var sent: int = _peer.put_partial_data(_unsent)[1]
		_unsent = _unsent.subarray(sent, -1) if sent < _unsent.size() else PoolByteArray()

	# The text up to `end`, where a line ends.
	func _take_text(end: int) -> String:
		var start := _position
		_position = end + 2 if end + 2 <= _size else -1
		if _position < 0 or end <= start:
			return ""
		return _unread.subarray(start, end - 1).get_string_from_utf8()

	func _parse(depth: int):
		var line_feed := _position
		while line_feed < _size and _unread[line_feed] != LINE_FEED:
			line_feed += 1
		var line := _take_text(line_feed - 1)
		if _position < 0:
			return null
		var rest := line.right(1)
		match line.left(1):
			"+":
				return rest
			":":
				return int(rest)
			"-":
				var error := ErrorReply.new()
				error.text = rest
				return error
			"$":
				return _take_text(_position + int(rest)) if int(rest) >= 0 else null
			"*":
				if depth < DEEPEST_REPLY:
					var items := []
					while items.size() < int(rest) and _position >= 0:
						items.append(_parse(depth + 1))
					return items if int(rest) >= 0 else null
		problem = NOT_SURVIVALD
		_position = -1


# One connection, and the thread that makes its round trips. Spelling, system calls and parsing
# would cost a frame several times as much as all the rest.
class Courier:
	const POLL_US = 1000
	# To wake a thread is dear, so between frames it looks for work by itself, this often.
	const NAP_US = 3000
	const MOST_NAPS = 20

	# These are the thread's from `send` until `is_back`.
	var problem := "" # if there is one, the rest mean nothing
	var replies: Array
	var has_errors := false # among the replies
	var frame # the reply to GAME.SYNC; null if it was refused
	var moved_ids: Array # of those that have come into play or left it
	var changed_rows: Dictionary # by id
	var rows := {} # by id, for all who are in play: the game's or not
	var _commands: Array
	var _inputs

	var _row_size: int
	var _ids := {} # by seat
	var _thread := Thread.new()
	var _has_work := Semaphore.new()
	var _mutex := Mutex.new() # for the three below
	var _is_back := true
	var _is_asleep := false
	var _is_closed := false

	func _init(host: String, port: int, row_size: int):
		_row_size = row_size
		_thread.start(self, "_run", Wire.new(host, port))

	# With `inputs`, which are {id: {input: value}}, the trip ends in GAME.SYNC.
	func send(commands, inputs):
		_commands = commands
		_inputs = inputs
		_mutex.lock()
		_is_back = false
		if _is_asleep:
			_is_asleep = false
			_has_work.post()
		_mutex.unlock()

	func is_back():
		_mutex.lock()
		var answer := _is_back
		_mutex.unlock()
		return answer

	# The thread ends the connection, and then itself.
	func close():
		_mutex.lock()
		_is_closed = true
		_mutex.unlock()
		_has_work.post()

	# After `close`, and before it is dropped.
	func join():
		_thread.wait_to_finish()

	func _is_open() -> bool:
		_mutex.lock()
		var answer := not _is_closed
		_mutex.unlock()
		return answer

	func _await_work():
		for nap in MOST_NAPS + 1:
			_mutex.lock()
			var has_work := _is_closed or not _is_back
			_is_asleep = nap == MOST_NAPS and not has_work
			_mutex.unlock()
			if has_work:
				return
			if nap < MOST_NAPS:
				OS.delay_usec(NAP_US)
		_has_work.wait()

	func _run(wire: Wire):
		_await_work()
		while _is_open():
			problem = _exchange(wire, _commands + ([] if _inputs == null else [_sync_words()]))
			if not problem:
				_read(wire.replies)
			_mutex.lock()
			_is_back = true
			_mutex.unlock()
			_await_work()
		wire.close()

	func _sync_words() -> Array:
		var words := ["GAME.SYNC"]
		for id in _inputs:
			for input in _inputs[id]:
				words.append(id)
				words.append(input)
				words.append(_inputs[id][input])
		return words

	# Gives the problem, if any. Godot has no wait for a socket that can time out.
	func _exchange(wire: Wire, commands: Array) -> String:
		var deadline_ms := OS.get_ticks_msec() + REPLY_TIMEOUT_MS
		wire.send(commands)
		while not wire.problem and OS.get_ticks_msec() < deadline_ms and _is_open():
			OS.delay_usec(POLL_US)
			if wire.receive():
				return ""
		return wire.problem if wire.problem else "no reply in 5 s"

	func _read(all: Array):
		replies = all
		has_errors = false
		for reply in all:
			has_errors = has_errors or reply is ErrorReply
		frame = parse_json(all.back()) if _inputs != null and all.back() is String else null
		moved_ids = []
		changed_rows = {}
		if frame is Dictionary:
			_take_seats(frame.get("left", []), frame.get("joined", []))
			_take_values(frame.get("values", []))
		else:
			frame = null

	func _take_seats(left: Array, joined: Array):
		for seat in left:
			moved_ids.append(_ids[seat])
			rows.erase(_ids[seat])
			_ids.erase(seat)
		for i in range(0, joined.size(), 2):
			var id: String = joined[i + 1]
			moved_ids.append(id)
			_ids[joined[i]] = id
			rows[id] = []
			rows[id].resize(_row_size)

	# A row that changes is copied first, since the game may have kept the old one.
	func _take_values(values: Array):
		for i in range(0, values.size(), 3):
			var id: String = _ids[values[i]]
			if not id in changed_rows:
				rows[id] = rows[id].duplicate()
				changed_rows[id] = rows[id]
			rows[id][values[i + 1]] = values[i + 2]


func is_attached() -> bool:
	return _is_attached


# Puts an actor in play, and keeps it there until `end_play`.
func spawn(id: String, archetype := ""):
	if not _actors.has(id):
		var actor := Actor.new()
		actor.id = id
		actor.spawn_words = ["ACTOR.SPAWN", id] + ([archetype] if archetype else [])
		_actors[id] = actor
		_absent[actor] = true
		if _changes.size() < MOST_QUEUED:
			_changes.append(_spawn_request(actor))


# "quit" parks the actor, and "destroyed" deletes it.
func end_play(id: String, reason := "quit"):
	var actor: Actor = _actors.get(id)
	# This goes into a full queue too, or the actor would starve while its player is away.
	if actor and actor.may_be_in_play:
		_changes.append(_request(["ACTOR.END", id, reason], actor))
	elif actor:
		_absent.erase(actor)
	_forget(id)


# Whether it is still on its way from the fleet. Changes to it wait until it has come.
func is_joining(id: String) -> bool:
	return _actors.has(id) and _actors[id].is_joining


# A field's last known value, or `default` before the actor's first frame.
func get_value(id: String, field: String, default = null):
	return _rows[id][_columns[field]] if id in _rows else default


# All of them in the order of `fields`, and then the phase; null before the actor's first frame.
func get_values(id: String):
	return _rows.get(id)


# Cheap enough to call every frame: only a new value is sent.
func set_input(id: String, input: String, value: float):
	if not input in _inputs or _inputs[input].get(id) != value:
		_change_input(id, input, value)


# Makes a change at most once: any command that ONCE can number. Gives its ticket, or 0 if too many
# changes are waiting.
func change(words: Array) -> int:
	return _queue_change(words.duplicate())


# `by` names who did it, and becomes the `by` of the event if the actor falls or dies.
func act(id: String, action: String, arguments := [], cause := "", by := "") -> int:
	var words := ["ACTOR.DO", id, action] + arguments
	if cause:
		words += ["CAUSE", cause]
	return _queue_change(words + ["BY", by] if by else words)


# A `duration` such as "30s" takes the place of the effect's own.
func apply_effect(id: String, effect: String, arguments := [], by := "", duration := "") -> int:
	var words := ["EFFECT.APPLY", id, effect] + ([duration] if duration else [])
	if arguments:
		words += ["WITH"] + arguments
	return _queue_change(words + ["BY", by] if by else words)


# Ends every instance of the effect, or only the one with this key.
func remove_effect(id: String, effect: String, key = null) -> int:
	return _queue_change(["EFFECT.REMOVE", id, effect] + ([] if key == null else ["WITH", key]))


func respawn(id: String) -> int:
	return _queue_change(["ACTOR.RESPAWN", id])


# Reads something with the next frame. Gives its ticket, or 0 if the daemon is not there.
func query(words: Array) -> int:
	if not _is_attached:
		return 0
	_last_ticket += 1
	_queries.append([words.duplicate(), null, _last_ticket, 0])
	return _last_ticket


# Takes the last round trip's replies, and starts the next. `_process` calls it.
func poll():
	if _step:
		_receive()
	if _step:
		return
	if _is_attached:
		_start_frame()
	elif OS.get_ticks_msec() >= _retry_ms:
		_load_unsent()
		_drop_courier()
		_await_quit()
		_courier = Courier.new(host, port, fields.size() + 1)
		_start_step(Step.GREET, ([["AUTH", password]] if password else []) + [["STATUS"]])


# Sends what is waiting, parks every actor and frees the clock. It blocks, up to the timeout.
func close():
	set_process(false)
	var deadline_ms := OS.get_ticks_msec() + close_timeout_ms
	var is_detaching := false
	while _is_attached and OS.get_ticks_msec() < deadline_ms and (_step or not is_detaching):
		# A join that takes long must leave time to park the others.
		var is_late := OS.get_ticks_msec() > deadline_ms - close_timeout_ms / 2
		if not _step and (_changes.empty() or (is_late and _count_ready_changes() == 0)):
			is_detaching = true
			_start_step(Step.DETACH, [["GAME.DETACH"]])
		elif not _step:
			_start_frame()
		OS.delay_msec(1)
		_receive()
	_needs_fresh = true
	if _is_attached or _step:
		_disconnect("closed by the game")
	_drop_courier()
	_save_unsent()


func _process(_delta):
	poll()


# Leaving the tree is not enough, since a node also does that when it is moved.
func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		set_block_signals(true)
		close()


# Quitting frees only the nodes in the tree, and a thread that runs on would crash the engine.
func _await_quit():
	var tree := Engine.get_main_loop() as SceneTree
	if tree and not tree.root.is_connected("tree_exiting", self, "_close_if_outside"):
		tree.root.connect("tree_exiting", self, "_close_if_outside", [tree.root])


func _close_if_outside(root: Node):
	if not root.is_a_parent_of(self):
		close()


func _unsent_path() -> String:
	return "user://survivald_unsent_%s_%d.json" % [(client_name + "@" + host).percent_encode(), port]


# Leaves the changes that the daemon has not answered for the game's next start.
func _save_unsent():
	_load_unsent()
	var saved := []
	var leaving := {}
	for request in _changes:
		var id: String = request[ACTOR].id if request[ACTOR] else ""
		saved.append([Array(PoolStringArray(request[WORDS])), str(request[NUMBER]), id])
		if _actors.has(id):
			leaving[id] = [["ACTOR.END", id, "quit"], "0", id]
	var file := File.new()
	if saved and file.open(_unsent_path(), File.WRITE) == OK:
		file.store_string(to_json([_store_id, saved + leaving.values()]))
		file.close()
		_changes = []
		_has_loaded_unsent = false


# Puts them ahead of this run's changes. The first attach sorts out which the store has already.
func _load_unsent():
	var file := File.new()
	if not _needs_fresh or _has_loaded_unsent or file.open(_unsent_path(), File.READ) != OK:
		return
	var saved = parse_json(file.get_as_text())
	file.close()
	_has_loaded_unsent = true
	if not saved is Array:
		return
	var actors := {"": null}
	var earlier := []
	for change in saved[1]:
		if not actors.has(change[2]):
			actors[change[2]] = Actor.new()
			actors[change[2]].id = change[2]
			actors[change[2]].spawn_words = ["ACTOR.SPAWN", change[2]]
		earlier.append(_request(change[0], actors[change[2]]))
		earlier.back()[NUMBER] = int(change[1])
		_last_sent = int(max(_last_sent, int(change[1])))
	_store_id = saved[0]
	_changes = earlier + _changes


func _request(words: Array, actor: Actor) -> Array:
	if actor:
		actor.may_be_in_play = true
	return [words, actor, 0, 0]


# Takes the array itself. Gives the ticket.
func _queue_change(words):
	if len(_changes) >= MOST_QUEUED:
		return 0
	_last_ticket += 1
	_changes.append([words, null, _last_ticket, 0])
	if len(words) > 1 and words[1] in _actors:
		_changes[-1][ACTOR] = _actors[words[1]]
		_actors[words[1]].may_be_in_play = true
	return _last_ticket


func _spawn_request(actor: Actor) -> Array:
	actor.is_spawning = true
	# The first spawn drops the inputs of the actor's last visit.
	return _request(actor.spawn_words + ([] if actor.has_joined else ["FRESH"]), actor)


func _forget(id: String):
	for by_id in [_actors, _rows, _unsent_inputs] + _inputs.values():
		by_id.erase(id)


func _change_input(id, input, value):
	if not id in _actors:
		return
	if not (value >= -LARGEST_NUMBER and value <= LARGEST_NUMBER):
		emit_signal("failed", 0, "ERR %s cannot be %s" % [input, value])
		return
	if not input in _inputs:
		_inputs[input] = {}
	_inputs[input][id] = value
	if id in _unsent_inputs:
		_unsent_inputs[id][input] = value
	else:
		_unsent_inputs[id] = {input: value}


func _resend_inputs(id: String):
	for input in _inputs:
		if id in _inputs[input]:
			_change_input(id, input, _inputs[input][id])


# Notes what a reply says of its actor's coming and going.
func _follow_actor(request: Array, reply):
	var actor: Actor = request[ACTOR]
	if actor and request[WORDS][0] == "ACTOR.SPAWN":
		actor.is_spawning = false
		# In a fleet the actor comes later. Asking again now and then outlasts a join that fails.
		actor.is_joining = reply is String and reply == "joining"
		var waits: bool = reply is ErrorReply or actor.is_joining
		actor.retry_ms = OS.get_ticks_msec() + (RETRY_MS if waits else 0)
		actor.has_joined = actor.has_joined or not waits
		_absent[actor] = true
	elif actor and request[WORDS][0] == "ACTOR.END":
		actor.is_joining = false


func _emit_answer(request: Array, reply):
	if reply is ErrorReply:
		emit_signal("failed", request[TICKET], reply.text)
	elif request[TICKET] != 0:
		emit_signal("replied", request[TICKET], reply)


# Whether a fault is new. A lasting one is reported once.
func _note_problem(problem: String) -> bool:
	var is_new := problem != _last_problem
	_last_problem = problem
	if is_new:
		push_warning("survivald at %s:%d: %s" % [host, port, problem])
	return is_new


func _disconnect(reason: String):
	var unanswered := _queries + _sent_queries
	_courier.close()
	_step = Step.NONE
	_sent_queries = []
	_queries = []
	_is_attached = false
	_is_watching = false
	_retry_ms = OS.get_ticks_msec() + RETRY_MS
	if _note_problem(reason):
		emit_signal("disconnected", reason)
	for request in unanswered:
		emit_signal("failed", request[TICKET], "UNKNOWN the connection was lost")


# Its thread may be in a nap when it is closed, so a frame leaves this for later.
func _drop_courier():
	if _courier:
		_courier.close()
		_courier.join()
		_courier = null


func _start_step(step: int, commands: Array):
	_step = step
	_courier.send(commands, null)


# Why these replies end the connection, if they do.
func _find_refusal(replies: Array) -> String:
	for reply in replies:
		# A daemon that cannot save has run nothing, so the same changes are sent again later.
		if reply is ErrorReply and (not _is_attached or reply.text.begins_with("STORAGE")):
			var meaning = REFUSALS.get(reply.text.split(" ")[0])
			return "%s (%s)" % [reply.text, meaning] if meaning else reply.text
	return ""


func _receive():
	if not _courier.is_back():
		return
	var problem := _courier.problem
	if not problem and _courier.has_errors:
		problem = _find_refusal(_courier.replies)
	if problem:
		_disconnect(problem)
		return
	var step := _step
	_step = Step.NONE
	if step == Step.FRAME:
		_finish_frame(_courier.replies, _courier.frame, _courier.changed_rows)
	elif step == Step.GREET:
		_finish_greeting(_as_map(_courier.replies.back()))
	elif step == Step.ATTACH:
		_finish_attach(_as_map(_courier.replies.back()))


static func _as_map(reply) -> Dictionary:
	var map := {}
	for i in range(1, reply.size() if reply is Array else 0, 2):
		map[reply[i - 1]] = reply[i]
	return map


# The status is read first, so that a daemon that is too old is left as it is.
func _finish_greeting(status: Dictionary):
	if not status.has("fleet"):
		_disconnect(TOO_OLD if status.has("store_id") else NOT_SURVIVALD)
		return
	_is_in_fleet = status.fleet != "off"
	var words := ["GAME.ATTACH", client_name] + (["FRESH"] if _needs_fresh else [])
	if _store_id:
		words += ["RESUME", _store_id, _last_answered, _last_sent, _last_event]
	_start_step(Step.ATTACH, [words])


# Goes on from the numbers of a store in which every actor has just been parked. Gives the changes
# that it may hold already, which are dropped, since they must not be made twice.
func _start_over(store: Dictionary) -> Array:
	var old := _changes
	var dropped := []
	var resumed := {}
	_changes = []
	for request in old:
		if request[NUMBER] > 0 and request[NUMBER] <= store.unsure_until:
			dropped.append(request)
			continue
		# One that has left since is parked again by the ACTOR.END further on in the queue.
		if request[ACTOR] and not resumed.has(request[ACTOR]):
			resumed[request[ACTOR]] = true
			if request[WORDS][0] != "ACTOR.SPAWN":
				_changes.append(_request(request[ACTOR].spawn_words, request[ACTOR]))
		request[NUMBER] = 0
		_changes.append(request)
	if _has_loaded_unsent:
		_has_loaded_unsent = false
		Directory.new().remove(_unsent_path())
	_needs_fresh = false
	_store_id = store.store_id
	_last_event = store.last_event
	_last_sent = store.last_once
	_last_answered = store.last_once
	return dropped


func _finish_attach(store: Dictionary):
	if not store.has_all(["fresh", "unsure_until", "store_id", "last_event", "last_once"]):
		_disconnect(NOT_SURVIVALD)
		return
	if store.fresh and not _needs_fresh:
		_note_problem("the store is not as this game left it; going on from what it holds")
	var dropped := _start_over(store) if store.fresh else []
	_is_attached = true
	_last_problem = ""
	for i in fields.size():
		_columns[fields[i]] = i
	for actor in _actors.values():
		_absent[actor] = true
	var unknown := ErrorReply.new()
	unknown.text = "UNKNOWN the store changed before this was answered"
	for request in dropped:
		_follow_actor(request, unknown)
	for request in dropped:
		_emit_answer(request, unknown)
	emit_signal("attached")


# How many changes the next frame takes from the front of the queue. In a fleet, those of an actor
# that may still be joining are first moved behind the others, and keep their order.
func _count_ready_changes() -> int:
	if not _is_in_fleet:
		return _changes.size() if _changes.size() < MOST_PER_FRAME else MOST_PER_FRAME
	var ready := []
	var held := []
	var held_ids := {}
	for request in _changes:
		var actor: Actor = request[ACTOR]
		if actor and request[NUMBER] == 0 and (actor.id in held_ids or _needs_join(request)):
			held_ids[actor.id] = true
			held.append(request)
		else:
			ready.append(request)
			if actor and request[WORDS][0] == "ACTOR.SPAWN":
				actor.is_spawning = true
	_changes = ready + held
	return int(min(ready.size(), MOST_PER_FRAME))


func _needs_join(request: Array) -> bool:
	return ((request[ACTOR].is_spawning or request[ACTOR].is_joining)
			and not request[WORDS][0] in COMINGS_AND_GOINGS)


# GAME.SYNC comes last, so that it shows what the changes did. Setting an input twice does no harm,
# so it needs no number.
func _start_frame():
	var commands := []
	_sent_count = _count_ready_changes() if _changes else 0
	for i in _sent_count:
		var request = _changes[i]
		if request[NUMBER] == 0:
			_last_sent += 1
			request[NUMBER] = _last_sent
		commands.append(["ONCE", client_name, request[NUMBER]] + request[WORDS])
	if _queries:
		_sent_queries = _queries
		_queries = []
		for request in _sent_queries:
			commands.append(request[WORDS])
	if not _is_watching:
		var field_list := (fields + PoolStringArray(["phase"])).join(",")
		commands.append(["GAME.WATCH", field_list, "AFTER", _last_event, "JSON"])
	_step = Step.FRAME
	_courier.send(commands, _unsent_inputs)
	_unsent_inputs = {}


# Takes in the actors that have come into play, and spawns the others again. One that has left is
# still fetched from the fleet for the changes that wait for it, unless that fails.
func _gather_actors(events: Array):
	var failed_ids := {}
	for event in events:
		if event.type == "join_failed":
			failed_ids[event.actor] = true
		elif event.type == "superseded" and event.actor in _actors:
			# To spawn it again would take it from the server that it now plays on.
			var actor: Actor = _actors[event.actor]
			if not (actor.id in _courier.rows or actor.is_spawning or actor.is_joining):
				_forget(actor.id)
	for actor in _absent.keys():
		if actor.is_spawning:
			continue
		var has_left: bool = _actors.get(actor.id) != actor
		if actor.id in _courier.rows or (has_left and (not actor.is_joining or actor.id in failed_ids)):
			_absent.erase(actor)
			actor.is_joining = false
			if not has_left:
				actor.has_joined = true
				_rows[actor.id] = _courier.rows[actor.id]
				_courier.changed_rows[actor.id] = _rows[actor.id]
				_resend_inputs(actor.id)
		elif OS.get_ticks_msec() >= actor.retry_ms:
			_changes.push_front(_spawn_request(actor))


func _take_frame(frame, rows):
	_is_watching = true
	for id in rows:
		if id in _rows:
			_rows[id] = rows[id]
	# Map travel or an operator may take an actor out of play, and put it back between two frames.
	for id in _courier.moved_ids:
		if id in _actors:
			_absent[_actors[id]] = true
	if "last_event" in frame:
		_last_event = frame.last_event
	if _absent:
		_gather_actors(frame.get("events", []))


func _report(error: String):
	if _note_problem(error):
		emit_signal("failed", 0, error)


func _emit_event(event: Dictionary):
	emit_signal("event_received", event)
	if EVENT_SIGNALS.has(event.type):
		var arguments := [event.type]
		for field in EVENT_SIGNALS[event.type]:
			arguments.append(event.get(field, ""))
		callv("emit_signal", arguments)


# Takes the round trip's changes and queries off their queues.
func _take_answered(replies):
	var answered := _changes
	var count := answered.size()
	_changes = answered.slice(_sent_count, count - 1) if _sent_count < count else []
	answered.resize(_sent_count)
	for i in _sent_count:
		_last_answered = answered[i][NUMBER]
		if answered[i][WORDS][0] in COMINGS_AND_GOINGS:
			_follow_actor(answered[i], replies[i])
	if _sent_queries:
		answered += _sent_queries
		_sent_queries = []
	return answered


# All of the client's own state is brought up to date before a signal's handler can look at it.
func _finish_frame(replies, frame, rows):
	var answered = _take_answered(replies)
	if frame != null:
		_take_frame(frame, rows)
	for i in answered.size():
		_emit_answer(answered[i], replies[i])
	if frame == null:
		if replies[answered.size()] is ErrorReply:
			_report(replies[answered.size()].text)
		return
	if "refused" in frame:
		_report("ERR " + frame.refused)
	for id in rows:
		if id in _rows:
			emit_signal("values_changed", id, rows[id])
	emit_signal("updated")
	if "events" in frame:
		for event in frame.events:
			_emit_event(event)
