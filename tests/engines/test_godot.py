"""The Godot client, in headless Godot."""

import re
import socket

from failures import COUNTED, Failures, GameTest
from games import Godot
from harness import PATIENCE, eventually
from support.programs import SOURCE

LIFE_SIGNALS = ("downed", "died", "revived", "respawned")
CUTS = "[effect.cut]\nargs = place\ninstances = 2\nkey = place\nduration = 5s\n"
OLD_STATUS = b"*4\r\n+version\r\n+0.1.0\r\n+store_id\r\n+5d1f\r\n"


class GodotTest(GameTest):
    def make_game(self, port, password):
        return Godot(self.folder, port, password)

    def answer(self, *question):
        ticket = self.game.call(*question)
        answers = eventually(
            lambda: [s for s in self.game.signals("replied", "failed") if s[1] == ticket]
        )
        self.assertEqual(len(answers), 1)
        return answers[0][0], answers[0][2]


class Play(GodotTest):
    def test_sprints_starves_dies_once_and_respawns(self):
        self.play("", "world.time_scale=1000", clock="realtime", players=())
        self.call("WORLD.PAUSE")
        self.join("ann")
        self.game.sprint("ann")
        self.await_stored("ann", "sprinting", "1")
        self.call("WORLD.RESUME")
        eventually(lambda: self.game.signals("died"))
        self.assertEqual(self.game.value("ann", "life"), "dead")
        states = dict.fromkeys(state for _, _, state in self.game.signals("state_entered"))
        self.assertEqual(list(states), ["exhausted", "hungry", "starving", "wounded"])

        self.call("WORLD.PAUSE")
        self.kill_daemon()
        self.game.call("respawn", "ann")
        self.restart_daemon()
        self.await_shown("ann", "life", "alive")
        self.assertEqual([self.game.value("ann", stat) for stat in ("health", "food")], [100, 100])
        self.assertEqual(
            self.game.signals(*LIFE_SIGNALS),
            [["downed", "ann", "starvation"], ["died", "ann", "starvation"], ["respawned", "ann"]],
        )
        self.assertGreaterEqual(len(self.game.signals("attached")), 2)

    def test_values_replies_and_errors(self):
        wolf = 'wölf "1"\r\n狼'
        self.play("[archetype.wolf]\nfood = 60\n[action.howl]\ndo = emit(howl)")
        self.game.call("spawn", wolf, "wolf")
        self.game.sprint(wolf)
        self.await_shown(wolf, "speed", 1.6)
        self.call("WORLD.ADVANCE", "2s")
        self.await_shown(wolf, "stamina", 80)
        self.assertEqual(
            self.game.call("get_values", wolf), ["alive", 100, 59.832, 80, 37, 1.6, "playing"]
        )
        self.assertEqual(self.answer("act", wolf, "eat", [50]), ("replied", 1))
        self.assertEqual(self.answer("act", wolf, "eat", [50]), ("replied", 0))
        self.assertEqual(self.answer("change", ["EFFECT.APPLY", wolf, "poison"]), ("replied", 1))
        self.assertEqual(self.answer("act", wolf, "howl"), ("replied", 1))
        self.assertEqual(
            self.game.signals("effect_started", "emitted"),
            [["effect_started", wolf, "poison"], ["emitted", wolf, "howl"]],
        )
        self.assertEqual(
            self.answer("query", ["ACTOR.MGET", "food,states", wolf, "nobody"]),
            ("replied", ["100", "", None, None]),
        )
        self.assertRegex(self.answer("act", "nobody", "howl")[1], "^NOACTOR")

        self.game.call("set_input_to_nan", "ann")
        self.game.call("set_input", "ann", "ambiant", 3)
        self.game.call("set_input", "ann", "ambient", -12.5)
        self.await_stored("ann", "ambient", "-12.5")
        eventually(lambda: len(self.game.signals("failed")) == 3)
        self.assertRegex(str(self.game.signals("failed")[1:]), "ambient cannot be nan.*ambiant")

        self.game.call("end_play", wolf, "destroyed")
        self.await_stored(wolf, "phase", None)
        self.assertIsNone(self.game.value(wolf, "food"))

    def test_who_did_it_and_an_effects_arguments(self):
        self.play(CUTS)
        for place in 1, 2:
            answer = self.answer("apply_effect", "ann", "cut", [place], "bob", "30s")
            self.assertEqual(answer, ("replied", place))
        self.assertEqual(self.stored("ann", "effects_ms"), "cut:30000")
        self.assertEqual(self.answer("remove_effect", "ann", "cut", 1), ("replied", 1))
        self.assertEqual(self.stored("ann", "effects"), "cut:1")
        self.assertIn("bob", self.call("ACTOR.EFFECTS", "ann")[0])
        self.answer("act", "ann", "damage", [100], "axe", "cat")
        downed = [(e["cause"], e["by"]) for e in self.game.events() if e["type"] == "downed"]
        self.assertEqual(downed, [("axe", "cat")])

    def test_changed_values_are_signalled_and_kept_ones_stay(self):
        self.play(COUNTED, players=())
        eventually(self.game.is_attached)
        self.call("ACTOR.SPAWN", "wolf")
        self.call("ACTOR.SPAWN", "ann")
        self.join("ann")
        self.game.call("keep_values", "ann")
        self.game.hit("ann")
        self.await_shown("ann", "health", 95)
        self.assertEqual(self.game.call("get_kept")[1], 100)
        self.assertEqual(self.game.call("get_shown"), {"ann": self.game.call("get_values", "ann")})

    def test_an_unknown_field_is_named_and_holds_up_no_change(self):
        self.play(COUNTED, players=())
        self.kill_daemon()
        self.game.call("use_fields", ["helth"])
        self.restart_daemon()
        self.game.join("ann")
        self.game.hit("ann")
        self.await_stored("ann", "hits", "1")
        self.assertRegex(str(eventually(lambda: self.game.signals("failed"))), "helth")

    def test_a_daemon_that_cannot_be_used_is_named(self):
        def await_reason(text):
            self.await_value(lambda: text in str(self.game.signals("disconnected")), True)

        self.play(password="secret", players=())
        self.game.shut_down()
        self.game.use_password(None)
        self.game.start()
        await_reason("wants its password")
        self.game.crash()
        other = self.connect(self.server)
        other.call("AUTH", "secret")
        other.call("GAME.ATTACH", "other", "TIMEOUT", "10m")
        self.game.use_password("secret")
        self.game.start()
        await_reason("another game's")

        self.game.crash()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            self.game.port = listener.getsockname()[1]
            self.game.use_password(None)
            self.game.start()
            for reply, reason in (OLD_STATUS, "too old"), (b"*1\r\n" * 5000, "not survivald"):
                with listener.accept()[0] as connection:
                    self.assertIn(b"STATUS", connection.recv(100))
                    connection.sendall(reply)
                    await_reason(reason)

    def test_changes_outlast_a_quit_while_the_daemon_is_away(self):
        self.play(COUNTED, players=("ann", "bob"))
        self.hit_and_lose_the_reply()
        self.kill_daemon()
        self.relay.loses_replies_to = None
        for name in "ann", "bob":
            self.game.hit(name)
        for _ in range(2):
            self.assertEqual(self.game.shut_down(), 0)
            self.game.start()
        self.server.start()
        for _ in range(2):
            self.join("ann")
            self.drain()
            found = self.call("ACTOR.MGET", "hits,phase", "ann", "bob")
            self.assertEqual(found, ["2", "playing", "1", "parked"])
            self.game.shut_down()
            self.game.start()

    def test_a_client_outside_the_tree_is_closed_at_a_quit(self):
        self.play()
        self.game.call("leave_tree")
        self.assertEqual(self.game.shut_down(), 0)
        self.assertEqual(self.stored("ann", "phase"), "parked")

    def test_the_example_in_the_manual(self):
        self.play("[life]\ndowned_time = 0", players=())
        self.game.crash()
        manual = (SOURCE / "docs" / "godot.md").read_text()
        example = re.search("```gdscript\n(.*?)```", manual, re.S)[1]
        (self.game.folder / "example.gd").write_text(example)
        self.game.launch_script("run_example.gd")
        self.await_value(lambda: "ann was killed by wolf with 0 health" in self.game.log, True)
        self.await_stored("ann", "life", "alive")


class Survives(Failures, GodotTest):
    pass
