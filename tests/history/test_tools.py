"""survivalctl history, events and dump."""

import csv
import datetime
import io
import json
import tarfile

from history_case import HOSTILE_ID, HOSTILE_SHOWN, HistoryCase
from support import SOURCE, wait_until

ZONE = datetime.timezone(datetime.timedelta(hours=9))


class Telling(HistoryCase):
    def setUp(self):
        super().setUp()
        self.environment["TZ"] = "JST-9"
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN bob", "ACTOR.ADD ann health -95 CAUSE axe BY bob")
        self.do("EFFECT.APPLY ann bleeding", "WORLD.ADVANCE 5s")

    def move_death_to(self, moment):
        self.history("ann")
        query = "UPDATE packs SET first_ms = ?1, last_ms = ?1 WHERE number = 0"
        self.sql(query, int(moment.timestamp() * 1000))

    def test_the_ticket_is_answered_at_a_glance(self):
        evening = datetime.datetime.now(ZONE).replace(hour=21, minute=10, second=42)
        self.move_death_to(evening - datetime.timedelta(days=1))
        lines = self.lines("history", "ann", "--since", "yesterday")
        self.assertIn(
            "21:10:42 died of bleeding; in the last 30 s, 95 from axe by bob and 5 from bleeding",
            lines,
        )
        self.assertEqual(
            [line[9:] for line in lines[1:4]],
            ["joined", "took 95 from axe by bob, leaving 5", "became wounded"],
        )
        self.assertIn("bob joined", "\n".join(self.lines("history")))

    def test_times_are_read_as_people_write_them(self):
        then = datetime.datetime.now(ZONE).replace(hour=21, minute=10, second=42, microsecond=0)
        then -= datetime.timedelta(days=3)
        self.move_death_to(then)
        day, weekday = f"{then:%Y-%m-%d}", f"{then:%A}"
        utc = then.astimezone(datetime.timezone.utc)
        for since, until, count in (
            (day, day, 1),
            (weekday.upper(), f"last {weekday[:3]}", 1),
            (f"{day} 21:10", f"{day}T21:10:42", 1),
            (f"{weekday} at 9pm", f"9:11 PM {weekday}", 1),
            (f"{utc:%Y-%m-%dT%H:%M:%S}Z", f"{utc:%Y-%m-%d %H:%M:%S}.000 UTC", 1),
            (then.isoformat(), f"@{then.timestamp():.0f}", 1),
            ("last week", "2 days ago", 1),
            ("4d", "1h30m ago", 1),
            (f"{day} 21:10:43", "now", 0),
            ("1w", f"{day} noon", 0),
            ("last night", "today", 0),
            ("21:10", "now", 0),
        ):
            words = ("history", "ann", "--type", "died", "--since", since, "--until", until)
            self.assertEqual(len(self.lines("--json", *words)), count, (since, until))
        for bad in ("teatime", "2027-02-30", "25:00", "5", "yesterday or so", "3 parsecs ago"):
            self.assertIn("not a time", self.failure(2, "history", "ann", "--since", bad))
        self.assertIn("later", self.failure(2, "history", "--since", "now", "--until", "1h"))

    def test_json_has_numbers_and_text_as_they_are(self):
        self.do("ACTOR.SPAWN 12", "ACTOR.KILL 12 BY 13")
        death = self.json("history", "12", "--type", "died")
        self.assertEqual((death["actor"], death["stats"]["health"]), ("12", 0))
        self.assertEqual(death["recap"], [{"cause": "command", "by": "13", "amount": 100}])
        self.assertEqual(self.json("ACTOR.HISTORY", "12", "TYPE", "died"), [death])
        self.assertEqual(self.json("HISTORY.DEATHS")["latest"][0], death)

    def test_hostile_ids_cannot_drive_the_terminal(self):
        self.client.call("ACTOR.KILL", "bob", "BY", HOSTILE_ID)
        self.assertIn(f"died of command by {HOSTILE_SHOWN};", self.ctl("history", "bob").stdout)

    def test_a_long_history_is_told_whole(self):
        self.client.pipeline(("ACTOR.ADD", "bob", "health", (-1, 1)[i % 2]) for i in range(4000))
        self.assertEqual(len(self.lines("--json", "history", "bob", "--type", "hit,heal")), 4000)

    def test_events_are_filtered(self):
        everything = self.lines("events")
        self.assertEqual(self.lines("events", "--actor", "bob"), [everything[1]])
        self.assertEqual(self.lines("events", "--actor", "ann", "--actor", "bob"), everything)
        self.assertEqual(len(self.lines("events", "--type", "died,begin_play")), 3)
        self.assertIn("'died'", self.failure(2, "events", "--type", "dide"))

    def test_events_since_a_time_reach_past_the_kept_ones_and_go_on_live(self):
        stream = [json.loads(line) for line in self.lines("--json", "events")]
        past = [json.loads(line) for line in self.lines("--json", "events", "--since", "1h")]
        self.assertEqual(past, stream)
        self.assertEqual(self.server.stop(), 0)
        self.play("limits.events=16")
        self.do(*(f"ACTOR.SPAWN p{i}" for i in range(40)))
        _, lines = self.background("events", "--since", "1h", "--type", "died", "--follow")
        wait_until(lines)
        self.do("ACTOR.KILL bob")
        wait_until(lambda: len(lines()) >= 2)
        self.assertRegex("\n".join(lines()), r"\A.*died +ann.*\n.*died +bob.*\Z")


class Dump(HistoryCase):
    def dump(self, path):
        def files():
            beside = path.parent.glob("*.db*")
            return {each.name: (each.read_bytes(), each.stat().st_mtime_ns) for each in beside}

        before = files()
        actors = {actor["id"]: actor for actor in map(json.loads, self.lines("dump", path))}
        self.assertEqual(files(), before)
        return actors

    def test_a_store_a_crashed_store_and_a_backup(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.SET ann gold 12.5", "ACTOR.DO ann stab 80")
        self.do("ACTOR.SPAWN bob", "ACTOR.END bob quit")
        self.ctl("backup", "copy.db")
        self.server.crash()
        actors = self.dump(self.server.store)
        self.assertEqual(actors, self.dump(self.folder / "copy.db"))
        ann = actors["ann"]
        self.assertEqual((ann["stats"]["gold"], ann["stats"]["health"]), (12.5, 20))
        self.assertEqual((ann["states"], ann["effects"]), ("wounded", "bleeding:1"))
        self.assertEqual((actors["bob"]["phase"], ann["phase"]), ("parked", "playing"))
        self.assertRegex(actors["bob"]["last_seen"], r"^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
        self.assertEqual(self.server.start().stop(), 0)
        self.assertEqual(self.dump(self.server.store)["ann"], ann)

    def test_csv_keeps_ids_as_text(self):
        self.play()
        for id in ("=1+1", 'a,"b"', "plain"):
            self.client.call("ACTOR.SPAWN", id)
        self.assertEqual(self.server.stop(), 0)
        self.ctl("dump", self.server.store, "--csv", "out.csv")
        text = (self.folder / "out.csv").read_text()
        self.assertEqual(self.ctl("dump", self.server.store, "--csv", "-").stdout, text)
        rows = list(csv.DictReader(io.StringIO(text)))
        self.assertEqual([row["id"] for row in rows], ["'=1+1", 'a,"b"', "plain"])
        self.assertEqual({(row["health"], row["life"]) for row in rows}, {("100", "alive")})
        self.failure(1, "dump", self.server.store, "--csv", self.server.store)
        self.assertEqual(len(self.dump(self.server.store)), 3)

    def test_stores_of_the_first_release(self):
        for name in ("crashed-short", "clean-meanings_stopped", "backup-later_words_stopped"):
            with tarfile.open(SOURCE / f"tests/released/0.1.0/{name}.tar.xz") as archive:
                archive.extractall(self.folder / name)
            [store] = (self.folder / name).glob("*.db")
            self.assertTrue(self.dump(store))

    def test_what_is_no_store_is_named(self):
        self.assertIn("missing.db", self.failure(1, "dump", "missing.db"))
        self.assertIn("junk", self.failure(1, "dump", self.write("junk", "x" * 5000)))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["junk"])
