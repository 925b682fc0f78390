"""ACTOR.ERASE and survivalctl prune leave no byte of an id."""

import contextlib
import random
import sqlite3
import time

from history_case import GAME, HistoryCase
from support import ReplyError, as_map, on_test_disk, wait_until

GONE = "zq-forget.me"
TRACES = [b"zq-forget", b"zq%2Dforget", b"zq%2dforget", GONE.encode().hex().encode()]
MARKS = "[effect.mark]\nkey = source\ninstances = 3\n"


class Erasure(HistoryCase):
    def holders(self):
        files = []
        for path in self.kept_files():
            with contextlib.suppress(FileNotFoundError):  # the copy of a rebuild comes and goes
                files.append((path.name, path.read_bytes()))
        return [name for name, data in files if any(trace in data for trace in TRACES)]

    def leave_traces(self):
        self.do(f"ACTOR.SPAWN {GONE}", f"ACTOR.END {GONE} destroyed", f"ACTOR.SPAWN {GONE}")
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN cat", "ACTOR.SPAWN dan", "ACTOR.SET ann gold 900")
        self.do(f"ACTOR.DO ann stab 10 BY {GONE}", f"EFFECT.APPLY ann mark BY {GONE}")
        self.do(f"ACTOR.ADD dan health -100 CAUSE {GONE} BY {GONE}", "ACTOR.END dan quit")
        self.do(f"ACTOR.KILL cat BY {GONE}", "ACTOR.END ann quit", "ACTOR.SPAWN ann")
        self.do(f"ACTOR.KILL {GONE} BY ann", f"ONCE {GONE} 1 ACTOR.ADD ann gold 1")
        self.do(f"ONCE mover 1 ACTOR.EXPORT {GONE}", "ONCE mover 2 ACTOR.EXPORT ann")
        self.do(f"ACTOR.DO ann stab 1 CAUSE pvp:{GONE} BY {GONE}'s:wolf", "ACTOR.SPAWN eve")
        self.do(f"ACTOR.ADD eve health -100 CAUSE duel_{GONE}_1 BY pet:{GONE}")
        self.refusal = ("ONCE", "game", 1, "ACTOR.ADD", GONE, "gold", 1)
        self.assertIn(GONE, self.assert_refused(self.client, "DEAD", *self.refusal))
        self.client.pipeline(
            ("ACTOR.ADD", "ann", "health", (-1, 1)[i % 2], "BY", f"zq-f{i * 7919 % 3000:x}")
            for i in range(3000)
        )
        self.history("ann")

    def test_a_damaged_backup_holds_up_the_erasure_and_not_the_history(self):
        self.play()
        self.do(f"ACTOR.SPAWN {GONE}", "ACTOR.SPAWN ann")
        backup = self.write("default.db.backup-20270101T000000.000Z", GONE)
        self.assertIn(backup.name, self.assert_refused(self.client, "STORAGE", "ACTOR.ERASE", GONE))
        self.do("ACTOR.KILL ann")
        wait_until(lambda: self.types("ann", "TYPE", "died"), interval=0.05)
        backup.unlink()
        wait_until(lambda: not self.holders() and self.state() == "ok", interval=0.05)

    def test_no_byte_is_left_and_everyone_else_goes_on(self):
        self.play("life.downed_time=1h", text=GAME + MARKS)
        self.leave_traces()
        self.restart()
        self.write("test.ini", (GAME + MARKS).replace("max = 1000", "max = 500"))
        self.do("RELOAD FORCE", f"ACTOR.ADD ann health -5 BY {GONE}")
        self.assertGreaterEqual(len(self.holders()), 3)
        backups = [path for path in self.kept_files() if "backup" in path.name]
        self.assertEqual(len(backups), 1)
        last_event = self.client.map("STATUS")["last_event"]

        self.assertEqual(self.do(f"ACTOR.ERASE {GONE}"), 1)
        self.assertEqual(self.holders(), [])
        self.assertEqual(self.history(GONE), [])
        self.assertNotIn("by", self.death("cat"))
        self.assertNotIn("zq-forget", repr(self.client.events()))
        self.assertGreaterEqual(len(self.client.events()), int(last_event[:-2]))
        self.assertIn("who", self.entries("TYPE", "erased")[0])
        self.assertNotIn(GONE, self.assert_refused(self.client, "DEAD", *self.refusal))
        self.assertEqual(self.client.map("ACTOR.GET", "ann")["effects"], "bleeding:1,mark:1")
        self.do("ACTOR.IMPORT twin " + self.do("ONCE mover 2 ACTOR.EXPORT ann"))
        dumped = self.ctl("dump", backups[0]).stdout
        self.assertRegex(dumped, '"ann".*"gold":901')

        for entry in self.history("ann", "TYPE", "end_play", "EXPORTS"):
            self.client.call("ACTOR.RESTORE", "ann", entry["export"])
        self.do("WORLD.ADVANCE 2h", "ACTOR.SPAWN dan", "WORLD.ADVANCE 2h", "ACTOR.HISTORY ann")
        self.restart(crash=True)
        self.assertEqual(self.death("dan")["recap"], [("100", None, None)])
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual(self.holders(), [])

    def test_an_id_with_no_actor_is_erased_too_even_with_history_off(self):
        self.play()
        self.do("ACTOR.SPAWN ann", f"ACTOR.KILL ann BY {GONE}")
        self.assertEqual(self.server.stop(), 0)
        (self.folder / "default.db-history-damaged").write_text(GONE)
        self.play("history.keep=0")
        self.assertEqual(self.do(f"ACTOR.ERASE {GONE}"), 0)
        self.assertEqual(self.holders(), [])
        self.assertEqual(self.sql("SELECT actor, by FROM deaths"), [("ann", None)])

    def test_an_erasure_that_must_wait_says_so_and_is_finished_after_a_crash(self):
        self.play(text=GAME + MARKS)
        self.leave_traces()
        with contextlib.closing(sqlite3.connect(self.file, timeout=20)) as other:
            other.execute("BEGIN IMMEDIATE")
            refusal = self.assert_refused(self.client, "STORAGE", "ACTOR.ERASE", GONE)
            self.assertIn("locked", refusal)
            self.restart(crash=True)
        wait_until(lambda: self.holders() == [], interval=0.05)
        self.assert_refused(self.client, "NOACTOR", "ACTOR.GET", GONE)

    def test_a_crash_at_any_sync_leaves_the_actor_or_no_byte_of_it(self):
        self.play()
        self.do(f"ACTOR.SPAWN {GONE}")
        self.client.pipeline(("ACTOR.SPAWN", f"{number:0100}") for number in range(300))
        self.assertEqual(self.server.stop(), 0)
        stopped = {path: path.read_bytes() for path in self.kept_files()}
        usual = self.server.environment
        for syncs in range(99):
            for path in self.kept_files():
                path.unlink()
            for path, data in stopped.items():
                path.write_bytes(data)
            self.server.environment = usual | on_test_disk(SYNCS_BEFORE_CRASH=syncs)
            try:
                self.connect(self.server.start()).call("ACTOR.ERASE", GONE)
                self.server.crash()
                break
            except (ChildProcessError, ConnectionError):
                self.server.process.wait(60)
            self.server.environment = usual
            [actor] = self.connect(self.server.start()).pipeline([("ACTOR.GET", GONE)])
            if isinstance(actor, ReplyError):
                wait_until(lambda: not self.holders() and not any(self.folder.glob("*-rebuilt*")))
            self.server.crash()
        self.assertIn(syncs, range(10, 98))

    def test_a_player_named_after_a_rule_does_not_take_the_rule_along(self):
        self.play()
        self.do("ACTOR.SPAWN bleeding", "ACTOR.SPAWN ann", "ACTOR.DO ann stab 99 BY bleeding")
        self.do("WORLD.ADVANCE 1s", "ACTOR.ERASE bleeding")
        recap = self.death("ann")["recap"]
        self.assertEqual(recap, [("99", "stab", None), ("1", "bleeding", None)])
        self.assertEqual(self.history("bleeding"), [])
        events = [as_map(fields) for _, fields in self.do("XREAD STREAMS events 0")[0][1]]
        death = next(event for event in events if event["type"] == "died")
        self.assertEqual((death["cause"], death.get("by") or None), ("bleeding", None))

    def test_a_connection_that_is_named_after_the_player_keeps_only_its_peer(self):
        self.play()
        self.do(f"CLIENT SETNAME {GONE}", "ACTOR.SPAWN ann", "ACTOR.KILL ann")
        peer = self.entries("TYPE", "killed")[0]["who"].removeprefix(GONE)
        self.client.call("ACTOR.ERASE", GONE, *peer.strip(" ()").split())
        self.assertEqual(self.holders(), [])
        notes = self.entries("TYPE", "killed,erased")
        self.assertEqual([note["who"] for note in notes], ["*" + peer] * 2)

    def test_an_id_goes_from_longer_texts_but_not_from_other_names(self):
        self.play(text=GAME + "[action.ann_special]\ndo = health -= 1\n")
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN ann:2", "ACTOR.SPAWN bob")
        blames = {
            ("pvp:ann", "player:ann"): ("pvp:*", "player:*"),
            ("ann-vs-ann", "ann-marie"): ("*-vs-*", "ann-marie"),
            ("cannon", "anna"): ("cannon", "anna"),
            ("pvp:ann:2", "ann:2"): ("pvp:ann:2", "ann:2"),
            ("ann_special", "ann"): ("ann_special", None),
        }
        for cause, by in blames:
            self.do(f"ACTOR.ADD bob health -1 CAUSE {cause} BY {by}")
        self.do("ACTOR.ERASE ann", "ACTOR.KILL bob CAUSE last BY ann")
        expected = [*blames.values(), ("last", "ann")]
        hits = self.history("bob", "TYPE", "hit")
        self.assertEqual([(hit["cause"], hit.get("by")) for hit in hits], expected)
        self.assertCountEqual([harm[1:] for harm in self.death("bob")["recap"]], expected)
        self.assertEqual(self.types("ann:2"), ["begin_play", "sample"])

    def test_no_copy_is_left_in_a_file_whose_rows_have_been_moved_about(self):
        self.play("history.max_size=2MB")
        chance = random.Random(4)
        others = [f"other{i}" for i in range(20)]
        self.do(*(f"ACTOR.SPAWN {id}" for id in (GONE, *others)))
        for victims in (others[:3], others[3:15]):
            for _ in range(6):
                ids = [chance.choice(others[15:] + victims + [GONE]) for _ in range(400)]
                verbs = (("ACTOR.KILL", "BY", chance.choice((GONE, "x" * 99))), ("ACTOR.RESPAWN",))
                self.client.pipeline((verb, id, *rest) for id in ids for verb, *rest in verbs)
            self.assertEqual(self.client.call("ACTOR.ERASE", *victims), len(victims))
            self.assertEqual(self.entries("TYPE", "died", "COUNT", 1)[0]["type"], "died")
            self.assertEqual(self.history(victims[0]), [])
        deaths = len(self.history(others[-1], "TYPE", "died"))
        self.do(f"ACTOR.ERASE {GONE}")
        self.assertEqual(self.holders(), [])
        self.assertEqual(len(self.history(others[-1], "TYPE", "died")), deaths)
        self.assertGreater(deaths, 0)
        [(left,)] = self.sql("SELECT count(*) FROM deaths")
        self.assertEqual(self.client.map("HISTORY.DEATHS")["count"], left)

    def test_an_erased_id_can_play_again(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.SET ann gold 5", "ACTOR.KILL ann", "ACTOR.ERASE ann")
        self.assertEqual(self.do("ACTOR.SPAWN ann"), "created")
        self.restart(crash=True)
        self.assertEqual(self.client.map("ACTOR.GET", "ann")["gold"], "0")
        self.assertNotIn("died", self.types("ann"))

    def test_prune_erases_only_the_unseen_and_only_with_consent(self):
        self.play()
        self.do(f"ACTOR.SPAWN {GONE}", "ACTOR.SPAWN playing", "ACTOR.SPAWN recent")
        self.do(f"ACTOR.END {GONE} quit", "WORLD.ADVANCE 24h")
        self.assertEqual(self.do("ACTOR.SCAN 0 UNSEEN 1h")[1], [])
        self.restart(crash=True)
        wait_until(lambda: self.do("ACTOR.SCAN 0 UNSEEN 1s")[1] == [GONE], interval=0.1)
        asked = self.ctl("prune", "--unseen", "1s", status=1)
        self.assertIn(GONE, asked.stdout)
        self.assertIn("--yes", asked.stderr)
        self.assertEqual(self.do(f"ACTOR.PRUNE 90d {GONE} playing"), 0)
        self.assertIn("Erased 1 actor", self.ctl("prune", "--unseen", "1s", "--yes").stdout)
        self.assertEqual(self.holders(), [])
        self.restart(crash=True)
        self.assertEqual(sorted(self.do("ACTOR.SCAN 0")[1]), ["playing", "recent"])
        self.assertIn("--unseen", self.failure(2, "prune"))

    def test_prune_keeps_to_a_small_request_size(self):
        self.play("limits.request_size=64KB")
        ids = [f"{number:0128}" for number in range(3000)]
        self.client.pipeline(("ACTOR.SPAWN", id) for id in ids)
        self.client.pipeline(("ACTOR.END", id, "quit") for id in ids)
        search = ("ACTOR.SCAN", 0, "COUNT", 10000, "UNSEEN", "1s")
        wait_until(lambda: len(self.client.call(*search)[1]) == len(ids), interval=0.1)
        self.assertIn("Erased 3000 actors", self.ctl("prune", "--unseen", "1s", "--yes").stdout)
        self.assertEqual(self.sql("SELECT actor FROM entries WHERE actor NOTNULL"), [])

    def test_a_prune_is_replayed_as_it_was_decided(self):
        self.play()
        self.do("ACTOR.SPAWN old", "ACTOR.END old quit")
        time.sleep(2)
        self.client.send("ACTOR.PRUNE", "1s", "old", *(f"nobody{i}" for i in range(70_000)))
        other = self.connect(self.server)
        wait_until(lambda: other.call("ACTOR.SCAN", 0)[1] == [])
        self.restart(crash=True)
        self.assertEqual(self.do("ACTOR.SCAN 0")[1], [])
