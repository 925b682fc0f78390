"""What the history holds, and how it is read."""

import random
import time

from history_case import GAME, HistoryCase, entry_of
from support import ReplyError, as_map, wait_until

HOSTILE = ["'; DROP TABLE names; --", "12", "1e3", "a\0b", '"<b>\n', "\N{SNOWMAN}"]
HOSTILE += ['\\",\x85\\', "}],\n{", '{"hex":"00"}', "\\"]


def part(entry, *names):
    return tuple(entry.get(name) for name in names)


class Entries(HistoryCase):
    def test_a_death_is_explained_by_default(self):
        self.play()
        before = time.time() * 1000
        self.do("ACTOR.SPAWN ann", "WORLD.ADVANCE 1m", "ACTOR.SET ann gold 7")
        self.do("ACTOR.DO ann stab 95 CAUSE axe BY bob", "WORLD.ADVANCE 10s")
        death = self.death("ann")
        self.assertEqual(part(death, "cause", "by", "time_ms"), ("bleeding", "bob", 65000))
        self.assertEqual(death["recap"], [("95", "axe", "bob"), ("5", "bleeding", "bob")])
        self.assertEqual(part(death, "life", "effects"), ("dead", "bleeding:1"))
        self.assertEqual(part(death, "states", "lived_ms"), ("wounded", 65000))
        self.assertEqual(part(death["stats"], "health", "gold", "worth"), ("0", "7", "14"))
        self.assertTrue(before - 1 <= death["unix_ms"] <= time.time() * 1000 + 1)
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o600)

    def test_every_event_is_there_with_all_its_fields(self):
        self.play("limits.events=1000")
        self.do("ACTOR.SPAWN ann", "ACTOR.DO ann stab 99 BY bob", "WORLD.ADVANCE 2s")
        self.do("ACTOR.RESPAWN ann", "WORLD.LOAD cave", "ACTOR.END ann destroyed")
        kept = [entry for entry in self.entries() if "event" in entry]
        stream = self.client.call("XREAD", "STREAMS", "events", 0)[0][1]
        self.assertEqual([f"{entry['event']}-0" for entry in kept], [id for id, _ in stream])
        for entry, (_, fields) in zip(kept, stream):
            fields = {name: value for name, value in as_map(fields).items() if value != ""}
            self.assertEqual({name: str(entry.get(name)) for name in fields}, fields)

    def test_hits_and_heals_are_what_commands_really_did(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -30.25 CAUSE fall", "ACTOR.ADD ann gold 1")
        self.do("ACTOR.ADD ann health 500 CAUSE potion BY cat", "ACTOR.ADD ann health 1")
        self.do("ACTOR.MSET health ann 99.999999", "EFFECT.APPLY ann bleeding", "WORLD.ADVANCE 3s")
        self.assertEqual(
            [part(e, "type", "amount", "cause", "by", "value") for e in self.history("ann")][2:5],
            [
                ("hit", "30.25", "fall", None, "69.75"),
                ("heal", "30.25", "potion", "cat", "100"),
                ("hit", "0.000001", "command", None, "99.999999"),
            ],
        )
        self.assertEqual(self.types("ann", "TYPE", "hit,heal"), ["hit", "heal", "hit"])

    def test_a_recap_covers_30_seconds_and_each_part_of_a_pulse(self):
        self.play("stat.health.max=1000", "stat.health.start=1000", "survival.health_interval=1s")
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -50 CAUSE long_ago")
        self.do("ACTOR.SET ann starving 1", "WORLD.ADVANCE 100s", "ACTOR.SET ann freezing 1")
        self.do("WORLD.ADVANCE 10s", "ACTOR.KILL ann CAUSE lightning")
        self.assertEqual(
            self.death("ann")["recap"],
            [("720", "lightning", None), ("60", "starvation", None), ("10", "cold", None)],
        )

    def test_a_death_after_a_long_time_down_keeps_what_downed_it(self):
        self.play("life.downed_time=10m")
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -100 CAUSE axe BY bob", "WORLD.ADVANCE 6m")
        self.restart()
        self.do("WORLD.ADVANCE 6m")
        recaps = [entry["recap"] for entry in self.history("ann", "TYPE", "downed,died")]
        self.assertEqual(recaps, [[("100", "axe", "bob")]] * 2)

    def test_a_recap_starts_afresh_with_each_life_and_keeps_the_worst_of_a_crowd(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.KILL ann CAUSE old", "ACTOR.RESPAWN ann")
        self.do("ACTOR.ADD ann health -50 BY boss")
        self.do(*(f"ACTOR.ADD ann health -0.1 BY ant{i}" for i in range(500)))
        recap = self.death("ann")["recap"]
        self.assertEqual(recap[0], ("50", "command", "boss"))
        self.assertEqual({amount for amount, _, _ in recap[1:]}, {"0.1"})

    def test_a_life_lasts_only_while_it_is_in_play(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "WORLD.ADVANCE 10s", "ACTOR.END ann quit", "WORLD.ADVANCE 1h")
        self.do("ACTOR.SPAWN ann", "WORLD.ADVANCE 5s", "ACTOR.KILL ann", "WORLD.ADVANCE 1m")
        self.do("ACTOR.RESPAWN ann", "WORLD.ADVANCE 2s", "ACTOR.KILL ann")
        deaths = self.history("ann", "TYPE", "died")
        self.assertEqual([death["lived_ms"] for death in deaths], [15000, 2000])

    def test_a_life_is_followed_through_rules_that_have_no_death(self):
        deathless = "[survival]\npreset = none\n[world]\nclock = manual\n[stat.health]\nmin = 0\n"
        deathless += "start = 100\n"
        mortal = deathless + "[life]\nstat = health\n"
        self.play(text=mortal)
        self.do("ACTOR.SPAWN ann", "WORLD.ADVANCE 10s")
        self.write("test.ini", deathless)
        self.do("RELOAD", "ACTOR.END ann quit", "WORLD.ADVANCE 1h", "ACTOR.SPAWN ann")
        self.write("test.ini", mortal)
        self.do("RELOAD", "WORLD.ADVANCE 5s", "ACTOR.KILL ann")
        self.assertEqual(self.death("ann")["lived_ms"], 15000)

    def test_a_life_has_no_length_if_the_history_was_off_meanwhile(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        self.write("test.ini", GAME + "[history]\nkeep = 0\n")
        self.do("RELOAD", "ACTOR.KILL ann", "WORLD.ADVANCE 1h", "ACTOR.RESPAWN ann")
        self.write("test.ini", GAME)
        self.do("RELOAD", "WORLD.ADVANCE 5s", "ACTOR.KILL ann")
        self.assertNotIn("lived_ms", self.death("ann"))

    def test_the_whole_actor_is_kept_at_joins_leaves_and_every_five_minutes(self):
        self.play(text=GAME + "[rule.kit]\non = initialize\ndo = gold = 5\n")
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN away", "ACTOR.END away quit")
        self.do("ACTOR.SET ann gold 6", "WORLD.ADVANCE 5m")
        wait_until(lambda: self.types("ann").count("sample") == 2)
        self.do("ACTOR.SET ann gold 8", "ACTOR.END ann quit")
        whole = [entry for entry in self.history("ann", "EXPORTS") if "stats" in entry]
        self.assertEqual([entry["stats"]["gold"] for entry in whole], ["5", "6", "8"])
        self.assertEqual(self.types("away"), ["begin_play", "sample", "end_play"])
        self.client.call("ACTOR.IMPORT", "ann", whole[-1]["export"], "REPLACE", "FORCE")
        self.assertEqual(self.client.map("ACTOR.GET", "ann")["gold"], "8")

    def test_it_says_who_did_what(self):
        self.play()
        self.do("CLIENT SETNAME desk", "GAME.ATTACH game", "ACTOR.SPAWN ann", "ACTOR.KILL ann")
        self.do("GAME.DETACH", "RELOAD")
        exported = self.do("ACTOR.EXPORT ann")
        self.do("ACTOR.END ann destroyed", f"ACTOR.IMPORT ann {exported}")
        notes = [entry for entry in self.entries() if "who" in entry]
        kinds = ["attached", "killed", "detached", "reloaded", "imported"]
        self.assertEqual([note["type"] for note in notes], kinds)
        for note in notes:
            self.assertRegex(note["who"], r"desk .*uid \d+")

    def test_spans_and_pages(self):
        self.play("stat.health.max=1000", "stat.health.start=1000")
        self.do("ACTOR.SPAWN ann", "ACTOR.SPAWN bob")
        for amount in range(1, 31):
            self.do(f"ACTOR.ADD ann health -{amount}", "ACTOR.ADD bob health -1")
        self.do("ACTOR.KILL ann", "ACTOR.RESPAWN ann")
        everything = self.history("ann")
        self.assertEqual(self.history("ann", "COUNT", 3), everything[-3:])
        forward, backward = (self.history("ann", "COUNT", 1, *end) for end in (("AFTER", 0), ()))
        while page := self.history("ann", "COUNT", 7, "AFTER", forward[-1]["entry"]):
            forward += page
        while page := self.history("ann", "COUNT", 7, "BEFORE", backward[0]["entry"]):
            backward = page + backward
        self.assertEqual((forward, backward), (everything, everything))
        since, until = everything[10]["unix_ms"], everything[20]["unix_ms"]
        self.assertEqual(
            self.history("ann", "SINCE", since, "UNTIL", until),
            [entry for entry in everything if since <= entry["unix_ms"] <= until],
        )
        self.assertEqual(self.history("nobody"), [])

    def test_a_large_history_reads_the_same_by_its_index_as_by_sql(self):
        self.play()
        chance = random.Random(17)
        ids = [f"p{i}" for i in range(300)]
        self.client.pipeline(("ACTOR.SPAWN", id) for id in ids)
        for _ in range(12):
            self.client.pipeline(
                ("ACTOR.ADD", chance.choice(ids), "health", -0.001) for _ in range(2000)
            )
            verbs = ("ACTOR.KILL", "ACTOR.RESPAWN")
            self.client.pipeline((verb, id) for id in ids for verb in verbs)
        self.history("p0")
        self.assertGreaterEqual(len(self.sql("SELECT 1 FROM segments WHERE number = 0")), 1)
        self.assertGreaterEqual(len(self.sql("SELECT 1 FROM segments WHERE number > 0")), 2)
        rows = self.sql("SELECT entry, unix_ms, type, actor FROM entries ORDER BY entry")
        self.assertEqual([row[0] for row in rows], list(range(1, len(rows) + 1)))
        deaths = [row for row in rows if row[2] == "died"]
        for span in (deaths, deaths[700:3300]):
            since, until = span[0][1], span[-1][1]
            summary = self.client.map("HISTORY.DEATHS", "SINCE", since, "UNTIL", until)
            causes = [part(as_map(cause), "cause", "count") for cause in summary["causes"]]
            self.assertEqual(causes, [("command", sum(since <= row[1] <= until for row in deaths))])
        for _ in range(40):
            id, count = chance.choice([chance.choice(ids), None]), chance.choice((1, 30, 300))
            types = chance.choice(("died", "hit,died,respawned", "sample,killed"))
            first, last = sorted(chance.sample(rows, 2))
            found = [row for row in rows if row[2] in types.split(",") and id in (None, row[3])]
            for words, expected in (
                (("AFTER", first[0]), [row for row in found if row[0] > first[0]][:count]),
                (("BEFORE", last[0]), [row for row in found if row[0] < last[0]][-count:]),
                (
                    ("SINCE", first[1], "UNTIL", last[1]),
                    [row for row in found if first[1] <= row[1] <= last[1]][-count:],
                ),
            ):
                words += ("TYPE", types, "COUNT", count)
                entries = self.history(id, *words) if id else self.entries(*words)
                shown = [part(entry, "entry", "unix_ms", "type", "actor") for entry in entries]
                self.assertEqual(shown, expected, (id, words))

    def test_a_crowds_events_are_all_there_however_few_the_world_keeps(self):
        for kept in (1000, 40):
            self.play(f"limits.events={kept}")
            ids = [f"p{kept}-{i}" for i in range(101)]
            self.client.pipeline(("ACTOR.SPAWN", id) for id in ids)
            self.client.pipeline(("ACTOR.SET", id, "health", 26) for id in ids)
            self.do("ACTOR.MSET starving " + " ".join(f"{id} 1" for id in ids), "WORLD.ADVANCE 1s")
            wounded = self.entries("TYPE", "state_entered", "COUNT", len(ids))
            self.assertEqual([entry["actor"] for entry in wounded], ids)
            self.assertEqual(self.server.stop(), 0)

    def test_a_read_keeps_its_place_in_a_pipeline_and_sees_what_came_before(self):
        self.play()
        commands = [("ACTOR.SPAWN", "ann"), ("ACTOR.HISTORY", "ann"), ("ECHO", "after")]
        spawned, entries, echo = self.client.pipeline(commands)
        self.assertEqual((spawned, len(entries), echo), ("created", 2, "after"))
        leaver = self.server.connect()
        leaver.send("ACTOR.HISTORY", "ann")
        leaver.close()
        self.assertEqual(len(self.history("ann")), 2)

    def test_ids_and_causes_stay_text(self):
        self.play()
        for word in HOSTILE:
            self.client.call("ACTOR.SPAWN", word)
            self.client.call("ACTOR.KILL", word, "CAUSE", word, "BY", word)
        for word in HOSTILE:
            self.assertEqual(part(self.death(word), "actor", "cause", "by"), (word,) * 3)
            self.assertEqual(self.death(word)["recap"], [("100", word, word)])
        spelt = ['{"hex":"610062"}' if "\0" in word else word for word in HOSTILE]
        self.assertEqual(self.sql("SELECT actor FROM deaths"), [(word,) for word in spelt])

    def test_the_tables_are_as_the_manual_says(self):
        self.play()
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -100 CAUSE axe BY bob")
        wait_until(lambda: self.file.exists() and self.file.stat().st_size and self.history("ann"))
        self.assertEqual(self.sql("SELECT actor, cause, by FROM deaths"), [("ann", "axe", "bob")])
        query = "SELECT r.by, r.amount, json_extract(stats, '$.health') FROM deaths"
        self.assertEqual(self.sql(query + " JOIN recaps r USING (entry)"), [("bob", 100, 0)])
        rows = self.sql("SELECT type FROM entries WHERE actor = 'ann' ORDER BY entry")
        self.assertEqual([type for type, in rows], self.types("ann"))

    def test_deaths_are_summed_up(self):
        self.play()
        empty = self.client.map("HISTORY.DEATHS")
        self.assertEqual(part(empty, "count", "causes", "latest"), (0, [], []))
        causes = ["wolf"] * 3 + ["fall"] * 2 + [f"rare{i}" for i in range(13)]
        self.do(*(f"ACTOR.SPAWN p{i}" for i in range(len(causes))))
        for i, cause in enumerate(causes):
            self.do("WORLD.ADVANCE 4s", f"ACTOR.KILL p{i} CAUSE {cause}")
        summary = self.client.map("HISTORY.DEATHS", "BUCKETS", 5, "COUNT", 2)
        self.assertEqual(part(summary, "count", "median_lived_ms"), (18, 38000))
        self.assertEqual((len(summary["buckets"]), sum(summary["buckets"])), (5, 18))
        counts = [part(as_map(c), "cause", "count", "mean_lived_ms") for c in summary["causes"]]
        self.assertEqual(counts[:2], [("wolf", 3, 8000), ("fall", 2, 18000)])
        self.assertEqual((len(counts), counts[-1][:2]), (13, (None, 3)))
        self.assertEqual([as_map(life)["count"] for life in summary["lives"]][:5], [2, 5, 7, 4, 0])
        self.assertEqual([entry_of(e)["actor"] for e in summary["latest"]], ["p17", "p16"])
        self.assertEqual(self.client.map("HISTORY.DEATHS", "UNTIL", 5)["count"], 0)

    def test_mistakes_are_named(self):
        self.play()
        for words, named in (
            ("ACTOR.HISTORY ann SINCE yesterday", "yesterday"),
            ("ACTOR.HISTORY ann COUNT 0", "COUNT"),
            ("ACTOR.HISTORY ann COUNT", "ACTOR.HISTORY id"),
            ("ACTOR.HISTORY ann TYPE dide", "did you mean 'died'"),
            ("ACTOR.HISTORY ann BUCKETS 3", "ACTOR.HISTORY id"),
            ("ACTOR.HISTORY " + "x" * 129, "128"),
            ("HISTORY.DEATHS BUCKETS 1001", "1000"),
            ("ONCE game 1 ACTOR.HISTORY ann", "ONCE"),
        ):
            self.assertIn(named, self.assert_refused(self.client, "ERR", *words.split()))
        self.do("MULTI")
        self.assertRaises(ReplyError, self.do, "ACTOR.HISTORY ann")

    def test_it_can_be_turned_off_and_on_by_a_reload(self):
        self.play(text=GAME + "[history]\nkeep = 0\n")
        self.do("ACTOR.SPAWN ann", "ACTOR.ADD ann health -1")
        self.assertIn("keep", self.assert_refused(self.client, "MODE", "ACTOR.HISTORY", "ann"))
        self.assertEqual((self.state(), self.file.exists()), ("off", False))
        self.write("test.ini", GAME)
        self.do("RELOAD", "ACTOR.KILL ann")
        self.assertEqual(self.state(), "ok")
        self.assertEqual(self.death("ann")["recap"], [("99", "command", None)])
        self.assertNotIn("lived_ms", self.death("ann"))

    def test_there_is_none_without_a_store(self):
        self.play("storage.path=none")
        self.do("ACTOR.SPAWN ann")
        self.assertIn("store", self.assert_refused(self.client, "MODE", "ACTOR.HISTORY", "ann"))
        self.assertEqual(self.do("ACTOR.ERASE ann"), 1)
        self.assertEqual(self.kept_files(), [])

    def test_who_killed_is_written_at_once_since_a_replay_would_not_know(self):
        self.play()
        self.do("ACTOR.SPAWN ann")
        self.history("ann")
        self.do("ACTOR.KILL ann")
        wait_until(lambda: self.sql("SELECT who FROM entries WHERE type = 'killed'"), timeout=15)
        self.restart(crash=True)
        (killed,) = self.history("ann", "TYPE", "killed")
        self.assertIn("pid", killed["who"])
