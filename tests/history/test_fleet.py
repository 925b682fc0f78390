"""Rolling back, mending and erasing players who roam."""

import subprocess
import sys
import time
from pathlib import Path

from history_case import entry_of
from support import SURVIVALCTL

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "fleet"))
from fleet_case import FleetCase  # noqa: E402

GONE = "zq-forget.me"


class Roamers(FleetCase):
    def operate(self, server, *words, status=0):
        command = [SURVIVALCTL, "--socket", server.daemon.socket, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, input="")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_one_who_is_parked_in_the_fleet_is_rolled_back_and_mended(self):
        a, b = self.servers("a", "b")
        a.join("ann", coins=500)
        a.leave("ann")
        left = entry_of(a.call("ACTOR.HISTORY", "ann", "TYPE", "end_play")[0])["unix_ms"]
        b.join("ann", coins=3)
        rollback = ("rollback", "ann", "--to", left, "--yes")
        self.assertIn("another server", self.operate(a, *rollback, status=1))
        b.leave("ann")
        self.assertRegex(self.operate(a, *rollback), r"coins +3 +-> +500")
        self.await_checkpoint("ann", 500)
        a.await_phase("ann", None)
        self.operate(b, "ACTOR.MEND", "ann", "health", 40)
        a.join("ann")
        self.assertEqual(a.call("ACTOR.MGET", "coins,health", "ann"), ["500", "40"])
        self.assertIn("no actor", self.operate(a, "ACTOR.MEND", "nobody", "health", 1, status=1))

    def test_a_life_goes_on_when_its_player_comes_back(self):
        a, b = self.servers("a", "b")
        for server, played in ((a, "100s"), (b, "1000s"), (a, "20s")):
            server.join("ann")
            server.call("WORLD.ADVANCE", played)
            server.leave("ann")
        a.join("ann")
        a.call("ACTOR.KILL", "ann")
        lived_ms = entry_of(a.call("ACTOR.HISTORY", "ann", "TYPE", "died")[0])["lived_ms"]
        self.assertTrue(120_000 <= lived_ms < 1_000_000, lived_ms)

    def test_an_erasure_reaches_every_server_and_other_players_rows(self):
        a, b = self.servers("a", "b")
        a.join(GONE)
        a.leave(GONE)
        b.join(GONE)
        b.join("ann")
        b.call("EFFECT.APPLY", "ann", "poison", "BY", GONE)
        b.leave("ann")
        b.call("ACTOR.HISTORY", "ann")
        a.call("ACTOR.ERASE", GONE)

        def holders():
            time.sleep(0.05)
            files = [path for s in (a, b) for path in s.daemon.folder.glob(s.name + ".db*")]
            return [path.name for path in files if b"forget" in path.read_bytes()]

        b.await_(lambda: holders() == [])
        self.assertEqual(self.row(GONE, "1"), "")
        self.assertNotIn("forget", self.row("ann", "state"))
        a.join("ann")
        self.assertEqual((a.read("ann", "poison"), holders()), ("1", []))
