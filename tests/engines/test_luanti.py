"""The Luanti mod in a real server, with players that have no screen."""

import math
import socket

from failures import COUNTED, Failures
from harness import PATIENCE, eventually, isolate_network
from luanti_bots import AUX1, FORWARD
from luanti_case import LuantiTest

isolate_network()

THIRST = """
[stat.thirst]
start = 30
min = 0
max = 60
[stat.health]
max = 100 + 100 * feast
[effect.feast]
duration = 10m
"""


class Play(LuantiTest):
    def test_a_crowd_gets_its_keys_and_hits_through(self):
        self.play()
        bots = [self.game.crowd.add(f"extra{n}", self.game.port) for n in range(55)]
        self.await_lua("#minetest.get_connected_players()", 56)
        for bot in bots:
            bot.hold(FORWARD | AUX1)
        for n in 0, 54:
            self.await_stored(f"extra{n}", "sprinting", "1")
        self.game.ask("player('ann'):set_hp(15)")
        self.await_stored("ann", "health", "75")
        self.game.ask("player('ann'):set_hp(0)")
        self.await_stored("ann", "life", "dead")

    def test_sprinting_eating_and_the_hud(self):
        self.play()
        ann = self.game.bots["ann"]
        self.await_lua("hud_texts('ann')", ["100", "100", "37.0 °C"])
        self.game.ask("use_item('ann', 'default:apple 3')")
        self.drain()
        self.await_lua("player('ann'):get_wielded_item():to_string()", "default:apple 3")
        self.await_lua("last_eaten", "default:apple")  # by a mod that loads later

        ann.hold(FORWARD | AUX1)
        self.await_lua("math.round(player('ann'):get_physics_override().speed * 10)", 16)
        self.call("WORLD.ADVANCE", "10s")
        self.await_lua("hud_texts('ann')", ["100", "100", "37.0 °C", "Exhausted"])
        self.await_lua("player('ann'):get_physics_override().speed", 1)
        ann.hold(AUX1)
        self.await_stored("ann", "sprinting", "0")

        self.call("ACTOR.SET", "ann", "food", 10, "stamina", 50, "health", 60)
        self.game.ask("use_item('ann', 'default:apple 3')")
        self.game.ask("use_item('ann', 'flowers:mushroom_red 2')")
        self.game.ask("use_item('ann', 'flowers:mushroom_red 2')")
        self.await_lua("hud_texts('ann')", ["60", "20", "37.0 °C", "Hungry   Poison ×2 (20 s)"])
        self.await_lua("player('ann'):get_wielded_item():to_string()", "flowers:mushroom_red")
        self.game.ask("minetest.do_item_eat(1, 'bowl', ItemStack('soup'), player('ann'))")
        self.await_lua("player('ann'):get_inventory():contains_item('main', 'bowl')", True)

        ann.hold(FORWARD | AUX1)
        self.await_shown("ann", "speed", 1.6)
        self.kill_daemon()
        ann.hold(FORWARD)
        self.await_lua("player('ann'):get_physics_override().speed", 1)
        self.await_lua("hud_texts('ann')", ["60", "25", "37.0 °C", "Survival stats are on hold"])

    def test_the_hud_follows_the_rules(self):
        self.play(THIRST)
        self.await_lua("hud_texts('ann')", ["100", "100", "37.0 °C", "Thirst 30"])
        self.await_lua("bar_widths('ann')", [190, 190, 190, 127, 95])
        self.call("EFFECT.APPLY", "ann", "feast")
        self.await_lua("{bar_widths('ann')[1], hud_texts('ann')[5]}", [95, "Feast (10 min)"])
        self.await_hp("ann", 10)
        self.call("WORLD.ADVANCE", "9m")
        self.await_lua("hud_texts('ann')[5]", "Feast (60 s)")

        self.write("test.ini", THIRST + "[stat.mood]\nstart = -0.5\nmin = -1\nmax = 1\n")
        self.call("RELOAD")
        self.await_lua("{bar_widths('ann')[6], hud_texts('ann')[5]}", [48, "Mood -0.5"])
        self.write("test.ini", "[input.ambient]\n[survival]\npreset = none\n[stat.luck]\nmax = 50")
        self.call("RELOAD", "FORCE")
        self.await_lua("hud_texts('ann')", ["Luck 0"])
        self.await_lua("player('ann'):hud_get_flags().healthbar", True)
        self.assertEqual([event["type"] for event in self.game.events()].count("begin_play"), 1)
        self.assertNotRegex(self.game.log, r"(?i)(warning|error).*(\bsurvivald\b|deprecated.*hud)")

    def test_small_changes_add_up_on_the_hud_and_in_hit_points(self):
        self.play()
        for health, hp in (96, 20), (95.5, 20), (95, 19), (94.01, 19), (90.5, 19), (90, 18):
            self.call("ACTOR.SET", "ann", "health", health)
            self.await_shown("ann", "health", health)
            self.await_lua("hud_texts('ann')[1]", str(math.ceil(health)))
            self.await_hp("ann", hp)
        self.assertAlmostEqual(self.game.ask("return bar_widths('ann')[1]"), 171, delta=3)
        self.call("ACTOR.SET", "ann", "stamina", 98)  # less than one of this bar's steps
        self.await_lua("bar_widths('ann')[3]", 187)
        self.call("ACTOR.SET", "ann", "stamina", 100)
        self.await_lua("bar_widths('ann')[3]", 190)

    def test_events_come_as_the_daemon_has_them(self):
        self.play()
        for cause in 'a },{"b', "c:[1]},{", "12", "wölf\\":
            self.call("ACTOR.DO", "ann", "damage", 100, "CAUSE", cause, "BY", "bob")
            self.await_shown("ann", "life", "downed")
            self.call("WORLD.ADVANCE", "1s")
            self.call("ACTOR.DO", "ann", "revive")
            self.await_shown("ann", "life", "alive")
        with self.server.connect() as connection:
            told = [{**event, "time_ms": int(event["time_ms"])} for event in connection.events()]
        self.await_value(self.game.events, told)

    def test_a_player_whose_actor_was_in_play_already(self):
        self.play()
        self.call("ACTOR.SPAWN", "bob")
        self.call("ACTOR.SET", "bob", "health", 40)
        self.drain()
        self.join("bob")
        self.await_hp("bob", 8)

    def test_a_deleted_players_name_starts_afresh_but_a_newcomers_import_is_kept(self):
        self.play(players=("ann", "bob", "cat"))
        self.call("ACTOR.SPAWN", "dan")
        self.call("ACTOR.MSET", "food", "ann", 40, "bob", 40, "cat", 40, "dan", 40)
        self.call("ACTOR.END", "dan", "quit")
        for name in ("ann", "bob", "cat"):
            self.game.leave(name)
        self.await_lua("minetest.remove_player('ann')", 0)
        self.assertEqual(self.game.shut_down(), 0)
        (self.game.folder / "players" / "bob").unlink()
        self.game.start()
        self.join("ann", "bob", "cat", "dan")
        food = self.call("ACTOR.MGET", "food", "ann", "bob", "cat", "dan")
        self.assertEqual(food, ["100", "100", "40", "40"])

    def test_what_sets_the_air_and_lava_kills(self):
        self.play()

        def await_air(expected):
            self.await_value(lambda: round(float(self.stored("ann", "ambient")) - expected, 0), 0)

        def find_place(test):
            return self.game.ask(
                f"""for x = 0, 30000, 16 do
                    local heat = minetest.get_heat(vector.new(x, 0, 0))
                    if {test} then return {{x, heat}} end
                end"""
            )

        def place(x, node):
            self.game.place(x, 1, 0, node)

        for test in ("heat > 80 and heat < 100", "heat > 0 and heat < 20"):
            x, heat = find_place(test)
            self.game.move("ann", x, 0.5, 0)
            await_air(-5 + heat / 2)
        self.game.ask("minetest.set_timeofday(0)")
        await_air(-5 + heat / 2 - 8)
        place(x + 3, "fire:permanent_flame")
        await_air(-5 + heat / 2 - 8 + 25)
        place(x + 3, "air")
        self.game.place(x, 4, 0, "default:torch")
        await_air(-5 + heat / 2 - 8)
        self.game.place(x, 9, 0, "default:glass")
        await_air(18 + (-5 + heat / 2 - 8 - 18) * 0.4)
        self.game.place(x, 9, 0, "air")
        self.game.move("ann", x, -500, 0)
        await_air(18)
        self.game.move("ann", x, 0.5, 0)
        place(x, "default:river_water_source")
        await_air(-5 + heat / 2 - 8 - 12)

        self.call("ACTOR.SET", "ann", "health", 1)
        self.game.move("ann", x + 50, 0.5, 0)  # where no water can turn it to stone
        place(x + 50, "default:lava_source")
        self.await_stored("ann", "life", "downed")
        self.call("WORLD.ADVANCE", "30s")
        self.assertRegex(self.await_chat("ann", "killed")[0], "ann was killed by .*Lava Source")

    def test_health_has_one_owner(self):
        self.play(players=("ann", "bob"))
        ann = self.game.bots["ann"]
        ann.fall(4)
        self.await_hp("ann", 16)
        self.game.ask("player('ann'):get_meta():set_int('armour', 1)")
        ann.fall(4)
        self.await_hp("ann", 14)
        self.game.ask("player('ann'):get_meta():set_string('armour', '') player('ann'):set_hp(15)")
        self.await_stored("ann", "health", "75")
        self.call("ACTOR.SET", "ann", "health", 21)
        self.await_hp("ann", 5)
        self.assertEqual(self.stored("ann", "health"), "21")

        punch = "player('ann'):punch(player('bob'), 1, {damage_groups = {fleshy = 20}})"
        self.game.ask(punch)
        self.await_chat("bob", "ann is down")
        self.await_lua("hud_texts('ann')[5]", "You are down: 30 s left")
        self.await_lua("player('ann'):get_physics_override().speed", 0)
        self.await_hp("ann", 1)
        self.game.ask("player('ann'):right_click(player('bob'))")
        self.await_hp("ann", 5)
        self.await_lua("player('ann'):get_physics_override().jump", 1)

        self.game.ask(punch)
        self.await_stored("ann", "life", "downed")
        self.call("WORLD.ADVANCE", "30s")
        self.assertEqual(self.await_chat("bob", "killed"), ["ann was killed by bob."])
        self.await_hp("ann", 0)
        self.call("ACTOR.RESPAWN", "ann")
        self.await_hp("ann", 20)
        self.game.ask("player('bob'):set_hp(0)")
        self.await_chat("ann", "bob died.")
        self.await_lua("deaths", [["ann", "player:bob"], ["bob", "set_hp"]])
        self.assertEqual([e["type"] for e in self.game.events()].count("respawned"), 1)

    def test_the_admin_command_and_immortals(self):
        self.play(players=("ann", "admin"))
        self.call("ACTOR.SET", "ann", "food", 0)
        self.game.bots["admin"].say("/survival ann")
        self.await_chat("admin", "starvation")
        self.game.bots["admin"].say("/survival nobody")
        self.await_chat("admin", "NOACTOR")
        self.game.bots["ann"].say("/survival")
        self.await_chat("ann", "permission")

        self.game.ask("player('ann'):set_armor_groups({immortal = 1})")
        self.game.hit("ann")
        self.await_stored("ann", "phase", "paused")
        self.game.ask("player('ann'):set_armor_groups({fleshy = 100})")
        self.await_stored("ann", "phase", "playing")
        self.assertEqual(self.stored("ann", "health"), "100")

    def test_a_death_is_played_once_across_crashes(self):
        self.play()
        self.call("ACTOR.KILL", "ann", "CAUSE", "a\ntrap\x1b(c@red)")
        self.assertEqual(self.await_chat("ann", "trap"), ["ann was killed by a trap (c@red)."])
        self.await_hp("ann", 0)
        self.kill_daemon()
        self.game.bots["ann"].respawn()
        self.await_hp("ann", 20)
        self.game.leave("ann")
        saved = self.game.folder / "players" / "ann"
        eventually(lambda: saved.exists() and "\nhp = 20\n" in saved.read_text())
        self.game.crash()

        self.server.start()
        self.game.start()
        self.game.join("ann")
        self.await_shown("ann", "life", "alive")
        self.await_hp("ann", 20)
        self.await_lua("#deaths", 0)

    def test_changes_outlast_a_stop_while_the_daemon_is_down(self):
        self.play(COUNTED)
        self.hit_and_lose_the_reply()
        self.kill_daemon()
        self.relay.loses_replies_to = None
        self.game.hit("ann")
        self.assertEqual(self.game.shut_down(), 0)
        self.server.start()
        self.game.start()
        self.await_value(lambda: self.call("ACTOR.MGET", "hits,phase", "ann"), ["2", "parked"])

    def test_a_bad_setting_stops_the_server_and_says_why(self):
        game = self.make_game(1, None)
        self.addCleanup(game.crash)
        good = game.settings
        for name, value, message in [
            ("secure.trusted_mods", "", "add it to secure.trusted_mods"),
            ("secure.survivald_password_file", self.folder / "none", "No such file"),
            ("survivald.shelter", "60", "survivald.shelter must be a number from 0 to 1"),
        ]:
            game.settings = {**good, name: value}
            game.launch_server()
            self.assertEqual(game.process.wait(PATIENCE), 1)
            self.assertIn(message, game.log)


class Connects(LuantiTest):
    def test_a_second_world_is_told_why_it_is_refused(self):
        self.play()
        second = self.make_game(self.relay.port, None, self.folder / "second")
        self.addCleanup(second.crash)
        id_file = "survivald_id.txt"  # as in a copy of the world
        (second.folder / id_file).write_text((self.game.folder / id_file).read_text())
        second.start()
        eventually(lambda: "the daemon is another game's" in second.log)
        self.assertIn(self.status("game"), second.log)
        self.assertEqual(self.game.log.count("attached to"), 1)
        self.assertEqual(self.stored("ann", "phase"), "playing")

    def test_a_name_whose_first_address_is_closed_and_a_missing_password(self):
        self.play(password="secret", players=())
        self.game.crash()
        hosts = self.write("hosts", "::1 localhost\n127.0.0.1 localhost\n")
        script = f'mount --bind {hosts} /etc/hosts && exec "$@"'
        self.game.wrapper = ["unshare", "--mount", "sh", "-c", script, "sh"]
        self.game.settings["secure.survivald_address"] = f"localhost:{self.relay.port}"
        self.game.settings["secure.survivald_password_file"] = None
        self.game.start()
        eventually(lambda: "the daemon wants a password" in self.game.log)
        self.assertNotIn("refused", self.game.log)

    def test_an_old_daemon_and_a_stranger_are_named(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(PATIENCE)
        self.game = self.make_game(listener.getsockname()[1], None)
        self.addCleanup(self.game.crash)
        self.game.start()
        for reply, message in [
            (b"*2\r\n+store_id\r\n+1\r\n*0\r\n", "the daemon is too old"),
            (b"HTTP/1.1 400 Bad Request\r\n", "is not survivald"),
        ]:
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(reply)
                eventually(lambda: message in self.game.log)

    def test_the_unsent_changes_of_the_first_release_count_once(self):
        self.play(COUNTED)
        self.assertEqual(self.game.shut_down(), 0)
        self.call("ACTOR.SPAWN", "ann")
        self.call("ONCE", "luanti", 1, "ACTOR.ADD", "ann", "hits", 1)
        hit = 'actor = "ann", words = {"ACTOR.ADD", "ann", "hits", "1"}'
        queue = f"{{{hit}, number = 1}}, {{{hit}, number = 2}}, {{{hit}}}"
        (self.game.folder / "survivald_unsent.txt").write_text(
            f'return {{store_id = "{self.status("store_id")}", queue = {{{queue}}}}}'
        )
        self.game.start()
        self.join("ann")
        self.drain()
        self.assertEqual(self.stored("ann", "hits"), "3")


class Survives(Failures, LuantiTest):
    pass
