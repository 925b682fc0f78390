"""Real games roam: two Luanti servers, and Godot."""

import sys

from fleet_case import FleetCase
from support import SOURCE, free_port

sys.path.append(str(SOURCE / "tests" / "engines"))

from games import Godot, Luanti  # noqa: E402
from harness import eventually, isolate_network  # noqa: E402
from luanti_bots import Crowd  # noqa: E402

isolate_network()


class Engines(FleetCase):
    def game(self, name, make, **fleet):
        """A daemon on the default rules, and a game that plays on it."""
        port = free_port()
        rules = f"[world]\nclock = manual\n[server]\nlisten = 127.0.0.1:{port}\n"
        server = self.server(name, rules, **fleet)
        game = make(server.daemon.folder, port)
        self.addCleanup(game.crash)
        return server, game.start()

    def lose_ann(self, make):
        """The game's server, a, is cut off until b has taken her over."""
        a, game = self.game("a", make, lease="1s")
        b = self.server("b", "[world]\nclock = manual\n", lease="1s")
        game.join("ann")
        eventually(lambda: game.value("ann", "life"))
        a.proxy.cut()
        b.join("ann")
        a.proxy.mend(delivers=False)
        return a, b, game

    def test_a_player_walks_between_luanti_servers_still_hungry_and_poisoned(self):
        crowd = self.enterContext(Crowd())
        a, north = self.game("north", lambda folder, port: Luanti(folder, crowd, port))
        b, south = self.game("south", lambda folder, port: Luanti(folder, crowd, port))
        north.join("ann")
        eventually(lambda: north.value("ann", "life"))
        a.call("ACTOR.SET", "ann", "food", 20, "health", 60)
        north.ask("use_item('ann', 'flowers:mushroom_red')")
        hud = ["60", "20", "37.0 °C", "Hungry   Poison (20 s)"]
        eventually(lambda: north.ask("return hud_texts('ann')") == hud)

        south.join("ann")
        south.sprint("ann")
        eventually(lambda: south.ask("return hud_texts('ann')") == ["Joining…"])
        south.hit("ann")
        hud[0] = "55"
        north.leave("ann")
        eventually(lambda: south.ask("return hud_texts('ann')") == hud)
        eventually(lambda: south.ask("return player('ann'):get_hp()") == 11)
        eventually(lambda: b.read("ann", "sprinting") == "1")
        a.await_phase("ann", None)

    def test_luanti_sends_a_superseded_player_away_and_does_not_take_it_back(self):
        crowd = self.enterContext(Crowd())
        a, b, game = self.lose_ann(lambda folder, port: Luanti(folder, crowd, port))
        eventually(lambda: not game.is_online("ann"))
        b.leave("ann")
        b.await_phase("ann", None)
        game.join("bob")
        eventually(lambda: game.value("bob", "life"))
        self.assertIsNone(a.read("ann", "phase"))
        self.assertNotRegex(game.log, r"WARNING.*\[survivald\]")

    def test_godot_says_that_a_player_is_joining_and_then_has_it(self):
        a = self.server("a", "[world]\nclock = manual\n")
        b, game = self.game("b", Godot, join_timeout="1s")
        a.join("ann")
        a.call("ACTOR.SET", "ann", "food", 20)
        game.join("ann")
        game.sprint("ann")
        game.call("change", ["ACTOR.SET", "ann", "health", 50])
        game.hit("ann")
        game.join("bob")
        game.hit("bob")
        eventually(lambda: game.value("bob", "health") == 95)
        failed = eventually(lambda: game.signals("join_failed"))[0]
        self.assertEqual(failed, ["join_failed", "ann", "held"])
        self.assertTrue(game.call("is_joining", "ann"))
        a.leave("ann")
        eventually(lambda: game.value("ann", "food") == 20)
        self.assertFalse(game.call("is_joining", "ann"))
        eventually(lambda: b.read("ann", "sprinting") == "1")
        eventually(lambda: game.value("ann", "health") == 45)

        game.join("cat")
        game.hit("cat")
        game.leave("cat")
        eventually(lambda: len(game.signals("replied")) == 4)
        b.await_phase("cat", None)
        a.join("cat")
        self.assertEqual(a.read("cat", "health"), "95")
        self.assertEqual(game.signals("failed"), [])

    def test_godot_does_not_take_back_a_superseded_player(self):
        a, _, game = self.lose_ann(Godot)
        signals = eventually(lambda: game.signals("superseded"))
        self.assertEqual(signals, [["superseded", "ann", "b"]])
        self.assertIsNone(game.call("get_values", "ann"))
        game.join("bob")
        eventually(lambda: game.value("bob", "life"))
        self.assertIsNone(a.read("ann", "phase"))
