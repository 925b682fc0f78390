"""The C client against a real daemon."""

import json
import re
import shutil
import signal
import socket
from pathlib import Path

from failures import COUNTED, Failures, GameTest
from harness import PATIENCE, eventually
from native_game import Native

UNREACHABLE, PASSWORD, TOO_OLD, OTHER_GAME, STORAGE, PROTOCOL, REFUSED = range(1, 8)
DONE, ERROR, UNSURE = range(3)
GREETING = b"%1\r\n$6\r\nserver\r\n$9\r\nsurvivald\r\n"


class NativeTest(GameTest):
    def make_game(self, port, password):
        return Native(self.folder, port, password)

    def launch(self, address, password=None, name="game", **lists):
        self.game = Native(self.folder, address, password, name)
        vars(self.game).update(lists)
        self.addCleanup(self.game.crash)
        return self.game.start()

    def result(self, ticket):
        return eventually(lambda: [r[1:] for r in self.game.call("results") if r[0] == ticket])[0]

    def assert_problem(self, problem, words):
        self.await_value(lambda: self.game.call("problem"), problem)
        self.assertIn(words, self.game.log)


class Survives(Failures, NativeTest):
    pass


class Connects(NativeTest):
    def test_by_a_unix_socket_and_by_a_host_name(self):
        self.play()
        self.assertEqual(self.game.shut_down(), 0)
        for name, address in [("a", self.server.socket), ("b", f"localhost:{self.relay.port}")]:
            self.launch(address, name=name)
            self.join(name)
            self.assertEqual(self.game.shut_down(), 0)

    def test_a_daemon_that_is_down_is_reported_once(self):
        self.launch(self.folder / "none.sock")
        self.assert_problem(UNREACHABLE, "none.sock: cannot connect")
        self.game.hit_each_frame("nobody", 250)  # long enough for two more attempts
        self.await_value(self.game.hits_left, 0)
        self.assertEqual(len(self.game.told("problem")), 1)
        self.assertEqual(self.game.shut_down(), 0)

    def test_a_quit_ends_a_round_trip_that_gets_no_answer(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            self.launch(listener.getsockname()[1])
            with listener.accept()[0] as peer:
                peer.settimeout(PATIENCE)
                self.assertIn(b"HELLO", peer.recv(100))
                self.assertEqual(self.game.shut_down(), 0)

    def test_its_thread_takes_none_of_the_games_signals(self):
        self.launch(self.folder / "none.sock")
        masks = [
            int(re.search(r"SigBlk:\s+(\w+)", status.read_text())[1], 16)
            for status in Path(f"/proc/{self.game.process.pid}/task").glob("*/status")
        ]
        self.assertEqual({mask >> (signal.SIGTERM - 1) & 1 for mask in masks}, {0, 1})

    def test_a_missing_password_is_named(self):
        self.play(password="sesame")
        self.launch(self.server.socket, name="stranger")
        self.assert_problem(PASSWORD, "it wants a password")

    def test_another_game_is_named_and_left_alone(self):
        self.play()
        first = self.game
        self.launch(self.server.socket, name="second")
        self.assert_problem(OTHER_GAME, "it serves another game")
        self.assertEqual(self.stored("ann", "phase"), "playing")
        self.assertEqual(first.shut_down(), 0)
        self.join("bob")

    def test_a_misspelt_field_and_input_are_named(self):
        server = self.start()
        self.launch(server.socket, fields="helth")
        self.assert_problem(REFUSED, "did you mean 'health'")
        self.game.crash()
        self.launch(server.socket, name="second", inputs="sprintin")
        self.assert_problem(REFUSED, "did you mean 'sprinting'")
        self.join("ann")

    def test_what_is_too_old_or_no_survivald_is_never_attached_to(self):
        too_old = GREETING + b"-ERR unknown command 'GAME.WATCH'\r\n"
        for name, reply, problem, words in [
            ("old", too_old, TOO_OLD, "too old"),
            ("redis", b"%1\r\n$6\r\nserver\r\n$5\r\nredis\r\n", PROTOCOL, "no survivald"),
            ("web", b"HTTP/1.1 400 Bad Request\r\n\r\n", PROTOCOL, "no survivald"),
        ]:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                listener.settimeout(PATIENCE)
                self.launch(listener.getsockname()[1], name=name)
                with listener.accept()[0] as peer:
                    peer.settimeout(PATIENCE)
                    peer.sendall(reply)
                    self.assertNotIn(b"ATTACH", peer.makefile("rb").read())
                self.assertIn(problem, [event["problem"] for event in self.game.told("problem")])
                self.assertIn(words, self.game.log)
                self.game.crash()


class Plays(NativeTest):
    def test_results_of_changes_and_reads(self):
        self.play()
        for words, outcome, text in [
            (["ACTOR.ADD", "ann", "food", "-0.5"], DONE, "99.5"),
            (["ACTOR.MGET", "food", "ann", "nobody"], DONE, '["99.5",null]'),
            (["ACTOR.KILL", "nobody"], ERROR, "NOACTOR no actor has the id 'nobody'"),
            (["QUIT"], ERROR, "ERR ONCE cannot number QUIT; send it by itself"),
        ]:
            self.assertEqual(self.result(self.game.call("send", *words)), [outcome, text])
        rules = json.loads(self.result(self.game.call("send", "WORLD.RULES"))[1])
        self.assertEqual(rules["digest"], self.game.told("rules_changed")[0]["detail"])

    def test_an_actor_that_was_in_play_before_it_joined(self):
        self.play()
        self.call("ACTOR.SPAWN", "bob")
        self.await_value(lambda: len(self.game.told("begin_play")), 2)
        self.join("bob")
        self.assertEqual([event["actor"] for event in self.game.told("ready")], ["ann", "bob"])

    def test_a_refused_spawn_is_reported_and_mends_with_the_rules(self):
        self.play()
        self.game.call("join", "rex", "wolf")
        eventually(lambda: "'rex' cannot be spawned" in self.game.log)
        with open(self.folder / "test.ini", "a") as rules:
            rules.write("\n[archetype.wolf]\n")
        self.call("RELOAD")
        self.await_shown("rex", "life", "alive")
        self.assertEqual(len(self.game.told("problem")), 1)
        self.assertEqual(len(self.game.told("rules_changed")), 2)

    def test_a_field_that_a_reload_takes_away_stops_nothing_else(self):
        self.server = self.start(COUNTED)
        self.password = None
        self.launch(self.server.socket, fields="hits,health,life")
        self.join("ann")
        self.write("test.ini", "")
        self.call("RELOAD", "FORCE")
        self.kill_daemon()
        self.restart_daemon()
        self.game.hit("ann")
        self.await_shown("ann", "health", 95)
        self.assertEqual(self.game.value("ann", "hits"), 0)
        self.assertIn("unknown field 'hits'", self.game.log)

        self.write("test.ini", COUNTED)
        self.call("RELOAD", "FORCE")
        self.game.hit("ann")
        self.await_shown("ann", "hits", 1)

    def test_a_change_that_another_store_may_hold_is_unsure(self):
        self.play(COUNTED)
        self.hit_and_lose_the_reply()
        self.kill_daemon()
        self.relay.loses_replies_to = None
        for path in self.folder.glob("default.db*"):
            shutil.move(path, path.with_name("lost-" + path.name))
        self.restart_daemon()
        self.assertEqual(self.result(1)[0], UNSURE)
        self.assertEqual([event["detail"] for event in self.game.told("attached")], ["fresh"] * 2)
