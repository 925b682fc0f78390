# A game that does what a test asks: the question is [method, argument...], of this script or else
# of the client.
extends SceneTree

var client = load("res://survival_client.gd").new()
var signals := []
var shown := {}
var kept
var hit_id := ""
var hits_left := 0


func _initialize():
	Engine.target_fps = 60
	var daemon := _read("res://daemon.json")
	client.port = int(daemon[0])
	client.password = daemon[1]
	client.close_timeout_ms = 30000
	for info in client.get_script().get_script_signal_list():
		if not info.name in ["updated", "values_changed"]:
			client.connect(info.name, self, "_record_%d" % info.args.size(), [info.name])
	_follow_values()
	root.add_child(client)


func _follow_values():
	client.connect("values_changed", self, "_show")


func _read(path: String) -> Array:
	var file := File.new()
	return parse_json(file.get_as_text()) if file.open(path, File.READ) == OK else []


func _record_0(name):
	signals.append([name])


func _record_1(first, name):
	signals.append([name, first])


func _record_2(first, second, name):
	signals.append([name, first, second])


func _show(id, values):
	shown[id] = values


func leave_tree():
	root.remove_child(client)


func get_shown():
	return shown


func use_fields(fields):
	client.fields = fields


func keep_values(id):
	kept = client.get_values(id)


func get_kept():
	return kept


func get_signals():
	return signals


func hit_each_frame(id, count):
	hit_id = id
	hits_left = count


func get_hits_left():
	return hits_left


# How many were accepted.
func change_often(words, count):
	var accepted := 0
	for _i in int(count):
		accepted += int(client.change(words) != 0)
	return accepted


func set_input_to_nan(id):
	client.set_input(id, "ambient", NAN)


func _idle(_delta):
	var question := _read("res://question")
	if question:
		var file := File.new()
		var folder := Directory.new()
		var method: String = question.pop_front()
		folder.remove("res://question")
		var value = (self if has_method(method) else client).callv(method, question)
		file.open("res://answer.new", File.WRITE)
		file.store_string(to_json({"value": value}))
		file.close()
		folder.rename("res://answer.new", "res://answer")
	if hits_left > 0:
		hits_left -= 1
		client.act(hit_id, "damage", [5], "fall")
