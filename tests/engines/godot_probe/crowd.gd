# The benchmark's game: a hundred actors, of whom one is hit in each frame. Every actor's air
# changes once a second, and its sprinting every two.
extends "probe.gd"

const FRAME_US = 16667

var ids := []
var frame := 0


# Only one of the plays does, and 0.1.0's client cannot.
func _follow_values():
	pass


func gather(count):
	for i in int(count):
		ids.append("player%d" % i)
		client.spawn(ids[i])


# In each frame it sets both inputs of every actor, and reads the values of every actor.
func play_asking_for_all():
	for i in ids.size():
		var id: String = ids[i]
		client.set_input(id, "sprinting", (frame + i) / 120 % 2)
		client.set_input(id, "ambient", 20 + (frame + i) / 60 % 5)
		client.get_values(id)


# The same play. It sets inputs when they change, and reads by values_changed.
func play_by_changes():
	for i in range(posmod(-frame, 60), ids.size(), 60):
		client.set_input(ids[i], "sprinting", (frame + i) / 120 % 2)
		client.set_input(ids[i], "ambient", 20 + (frame + i) / 60 % 5)


# Gives the microseconds that each frame took.
func time_frames(play: String, count):
	var times := []
	if play == "play_by_changes":
		client.connect("values_changed", self, "_show")
	for _i in int(count):
		OS.delay_usec(FRAME_US)
		var start := OS.get_ticks_usec()
		call(play)
		client.act(ids[frame % ids.size()], "damage", [0.1], "fall")
		client.poll()
		times.append(OS.get_ticks_usec() - start)
		frame += 1
	if play == "play_by_changes":
		client.disconnect("values_changed", self, "_show")
	return times
