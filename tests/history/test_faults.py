"""The history through crashes, damage, locks and a full disk, and within its limits."""

import collections
import contextlib
import random
import resource
import signal
import sqlite3
import threading

from history_case import HistoryCase
from support import as_map, wait_until


class Crashes(HistoryCase):
    def die_until_killed(self, chance):
        killer = threading.Timer(chance.uniform(0.01, 0.15), self.server.process.kill)
        killer.start()
        with contextlib.suppress(OSError, EOFError):
            while True:
                actor = f"p{chance.randrange(20)}"
                blow = ("ACTOR.DO", actor, "stab", chance.choice((98, 100)))
                self.client.pipeline([("ACTOR.RESPAWN", actor), blow, ("WORLD.ADVANCE", "1s")])
                # Some crashes should come just after a write of the history, or during one.
                if chance.random() < 0.05:
                    self.history(actor, "COUNT", 1)
        killer.join()

    def test_after_kills_at_random_it_has_every_death_once_and_no_other(self):
        self.play("limits.events=1000000")
        self.do(*(f"ACTOR.SPAWN p{i}" for i in range(20)))
        chance = random.Random(15)
        for _ in range(25):
            self.die_until_killed(chance)
            self.restart(crash=True)
            if chance.random() < 0.3:
                self.restart(crash=True)
        self.history("p0")
        stream = [(int(id[:-2]), as_map(fields)) for id, fields in self.read_stream()]
        deaths = [(id, e["actor"], int(e["time_ms"])) for id, e in stream if e["type"] == "died"]
        self.assertGreater(len(deaths), 25)
        query = "SELECT event, actor, time_ms FROM entries WHERE type = 'died' ORDER BY entry"
        self.assertEqual(self.sql(query), deaths)
        events = self.sql("SELECT event FROM entries WHERE event NOTNULL ORDER BY entry")
        self.assertEqual(events, [(id,) for id, _ in stream])
        totals = self.sql("SELECT sum(amount) FROM deaths JOIN recaps USING (entry) GROUP BY entry")
        self.assertEqual(collections.Counter(totals), {(100,): len(deaths)})

    def read_stream(self):
        after = "0"
        while reply := self.client.call("XREAD", "STREAMS", "events", after):
            yield from reply[0][1]
            after = reply[0][1][-1][0]

    def test_replayed_entries_that_the_file_has_do_not_crowd_out_the_newest(self):
        self.play()
        actor = "a" * 128
        self.do("ACTOR.SPAWN ann", f"ACTOR.SPAWN {actor}")
        for _ in range(12):  # 10 MB of entries, from a journal too short for a snapshot
            self.client.pipeline(
                ("ACTOR.ADD", actor, "health", (-1, 1)[i % 2], "CAUSE", actor, "BY", actor)
                for i in range(2000)
            )
            self.history("ann")
        self.do("ACTOR.DO ann stab 95 BY bob")
        self.restart(crash=True)
        self.assertCountEqual(self.types("ann")[2:], ["hit", "state_entered", "effect_started"])
        self.assertEqual(self.entries("TYPE", "dropped"), [])
        self.assertNotIn("dropped", self.server.log)

    def test_a_recap_spans_a_crash_and_a_restart(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -60 CAUSE axe BY bob")
        self.restart()
        self.do("ACTOR.ADD ann health -30 CAUSE bow BY cat")
        self.restart(crash=True)
        self.do("ACTOR.KILL ann CAUSE fall")
        expected = [("60", "axe", "bob"), ("30", "bow", "cat"), ("10", "fall", None)]
        self.assertEqual(self.death("ann")["recap"], expected)
        self.assertEqual(len(self.history("ann", "TYPE", "hit")), 3)

    def test_a_store_that_is_put_back_goes_on_in_the_same_history(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        self.assertEqual(self.server.stop(), 0)
        copy = self.server.store.read_bytes()
        self.client = self.connect(self.server.start())
        self.do(*["ACTOR.ADD ann gold 1"] * 20, "ACTOR.KILL ann CAUSE first")
        self.assertEqual(self.server.stop(), 0)
        self.server.store.write_bytes(copy)
        with contextlib.closing(sqlite3.connect(self.file)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.client = self.connect(self.server.start())
            self.do("ACTOR.KILL ann CAUSE second")
            self.server.crash()
        self.client = self.connect(self.server.start())
        causes = [entry["cause"] for entry in self.history("ann", "TYPE", "died")]
        self.assertEqual(causes, ["first", "second"])


class BadFiles(HistoryCase):
    @contextlib.contextmanager
    def locked(self):
        self.history("anyone")
        with contextlib.closing(sqlite3.connect(self.file, timeout=20)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield
        wait_until(lambda: self.state() == "ok")

    def test_a_lock_stops_nothing_and_loses_nothing_even_across_restarts(self):
        self.play()
        with self.locked():
            self.do("ACTOR.SPAWN ann", "ACTOR.KILL ann")
            wait_until(lambda: self.state() == "failing")
            self.assertRegex(self.server.log, "history.*locked")
            self.assertIn('survivald_history_failing{name="default"} 1', self.do("METRICS"))
            self.restart()
            self.do("ACTOR.RESPAWN ann", "ACTOR.KILL ann")
            self.restart(crash=True)
            self.restart(crash=True)
        self.assertEqual(self.types("ann", "TYPE", "died"), ["died"] * 2)

    def test_what_cannot_wait_is_counted_and_deaths_go_last(self):
        self.play()
        actor, count = "a" * 128, 24000
        with self.locked():
            self.client.call("ACTOR.SPAWN", actor)
            self.client.pipeline(
                ("ACTOR.ADD", actor, "health", (-1, 1)[i % 2], "CAUSE", actor, "BY", actor)
                for i in range(count)
            )
            self.client.call("ACTOR.KILL", actor)
            self.assertRegex(self.server.log, r"history.* dropped \d+")
            self.restart()  # so all that waits goes through a snapshot of many chunks
        self.assertEqual(self.death(actor)["stats"]["health"], "0")
        dropped = sum(entry["count"] for entry in self.entries("TYPE", "dropped"))
        [(kept,)] = self.sql("SELECT count(*) FROM entries WHERE type IN ('hit', 'heal')")
        self.assertGreater(dropped, 0)
        self.assertEqual(kept + dropped, count + 1)

    def test_a_damaged_file_is_set_aside(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        self.assertEqual(self.server.stop(), 0)
        damaged = self.file.read_bytes()[:4096] + b"\xff" * 50000
        self.file.write_bytes(damaged)
        self.client = self.connect(self.server.start())
        self.do("ACTOR.KILL ann")
        wait_until(lambda: "-damaged" in self.server.log and self.state() == "ok")
        self.assertEqual(self.types("ann", "TYPE", "died"), ["died"])
        self.assertEqual((self.folder / "default.db-history-damaged").read_bytes(), damaged)

    def test_damage_that_sqlite_cannot_see_stops_nothing(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.DO ann stab 99 BY b\x01b", "WORLD.ADVANCE 2s")
        self.history("ann")
        packs = self.sql("SELECT number, CAST(rtrim(lines) AS BLOB) FROM packs")
        chance = random.Random(5)
        for attempt in range(60):
            for number, lines in packs:
                damaged = bytearray(lines)
                for _ in range(chance.randrange(1, 12)):
                    damaged[chance.randrange(len(lines))] = chance.choice(b'\n\\"{}[],:0uaRVX')
                query = "UPDATE packs SET lines = CAST(? AS TEXT) WHERE number = ?"
                self.sql(query, damaged, number)
            self.assertLessEqual(len(self.do("HISTORY.ENTRIES EXPORTS")), 30)
            self.assertLessEqual(self.client.map("HISTORY.DEATHS")["count"], 1)
            if attempt % 10 == 0:
                self.assertEqual(self.client.call("ACTOR.ERASE", "b\x01b"), 0)
        self.assertEqual(self.state(), "ok")

    def test_a_file_that_is_not_ours_is_left_alone(self):
        self.file = self.folder / "default.db-history"
        self.sql("CREATE TABLE precious (thing)")
        before = self.file.read_bytes()
        self.play()
        self.do("ACTOR.SPAWN ann")
        refusal = self.assert_refused(self.client, "STORAGE", "ACTOR.HISTORY", "ann")
        self.assertIn("another", refusal)
        self.assertEqual((self.state(), self.file.read_bytes()), ("failing", before))

    def test_a_deleted_file_is_made_anew(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.HISTORY ann")
        self.file.unlink()
        self.do("ACTOR.KILL ann", "ACTOR.HISTORY ann")
        self.assertEqual(self.sql("SELECT actor FROM deaths"), [("ann",)])

    def test_a_file_that_cannot_grow_stops_nothing(self):
        def ignore_the_signal():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

        self.play(before_exec=ignore_the_signal)
        pid, unlimited = self.server.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1 << 20, unlimited))
        self.do("ACTOR.SPAWN ann")
        self.client.pipeline([("ACTOR.KILL", "ann"), ("ACTOR.RESPAWN", "ann")] * 2000)
        wait_until(lambda: self.state() == "failing")
        self.assertEqual(self.do("ACTOR.ADD ann gold 1"), "1")
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        wait_until(lambda: self.state() == "ok")
        self.assertEqual(self.client.map("HISTORY.DEATHS")["count"], 2000)


class Limits(HistoryCase):
    def size(self):
        return sum(path.stat().st_size for path in self.folder.glob("default.db-history*"))

    def age(self, days):
        for table in ("packs", "segments"):
            query = f"UPDATE {table} SET first_ms = first_ms - ?1, last_ms = last_ms - ?1"
            self.sql(query, days * 86_400_000)

    def churn(self, rounds, start=0):
        for first in range(start, start + rounds * 2000, 2000):
            self.client.pipeline(
                ("ACTOR.ADD", "ann", "health", (-1, 1)[i % 2], "BY", f"wolf{i}")
                for i in range(first, first + 2000)
            )
            yield self.history("ann", "COUNT", 1)[0]

    def test_it_keeps_to_max_size_and_deaths_outlast_the_rest(self):
        self.play("history.max_size=1MB")
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN bob", "ACTOR.KILL bob CAUSE fall")
        for newest in self.churn(12):
            self.assertLessEqual(self.size(), 1 << 20)
        self.assertEqual(newest["by"], "wolf23999")
        self.assertEqual([(e["type"], e["cause"]) for e in self.history("bob")], [("died", "fall")])
        self.assertGreater(len(self.history("ann", "COUNT", 10000)), 2000)

    def test_the_summary_has_only_the_deaths_that_max_size_has_left(self):
        self.play("history.max_size=2MB")
        self.do("ACTOR.SPAWN ann")
        for _ in range(8):
            self.client.pipeline([("ACTOR.KILL", "ann"), ("ACTOR.RESPAWN", "ann")] * 1000)
            count = self.client.map("HISTORY.DEATHS")["count"]
            self.assertEqual(self.sql("SELECT count(*) FROM deaths"), [(count,)])
        self.assertLess(count, 8000)

    def test_a_lower_max_size_shrinks_the_file(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        list(self.churn(16))
        self.assertEqual(self.server.stop(), 0)
        self.assertGreater(self.size(), 2 << 20)
        self.play("history.max_size=1MB")
        wait_until(lambda: self.size() <= 1 << 20)

    def test_what_is_older_than_keep_goes_with_its_names(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.KILL ann BY bob", "ACTOR.HISTORY ann")
        self.age(29)
        self.restart()
        self.assertIn("died", self.types("ann"))
        self.assertEqual(self.server.stop(), 0)
        self.play("history.keep=28d")
        self.assertEqual(self.types("ann"), [])
        self.assertEqual(self.sql("SELECT 1 FROM packs UNION SELECT 1 FROM recaps"), [])

    def test_keep_cuts_between_entries_and_takes_their_index_along(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        list(self.churn(8))
        self.assertTrue(self.sql("SELECT 1 FROM postings"))
        self.age(31)
        self.do("ACTOR.ADD ann health -7", "ACTOR.HISTORY ann")
        self.restart()
        self.assertEqual([entry["amount"] for entry in self.history("ann")], ["7"])
        self.assertEqual(self.sql("SELECT 1 FROM postings UNION SELECT 1 FROM segments"), [])

    def test_bad_settings_are_named(self):
        for setting in ("keep=soon", "keep=-1d", "keep=30", "max_size=lots", "max_size=10KB"):
            error = self.failure(1, "check", "--set", "history." + setting)
            self.assertIn(setting.split("=")[0], error)
