"""What the daemon's tests share."""

import contextlib
import os
import re
import sqlite3
import subprocess
from pathlib import Path

from support import SURVIVALCTL, TestCase, wait_until

EXIT_DAMAGED, EXIT_CONFIG = 65, 78

# No stat moves by itself but food, so that any other change is a command's.
RULES = """\
[survival]
preset = none
[global.night]
[stat.health]
start = 100
min = 0
max = 100
[stat.food]
start = 100
min = 0
per_pulse = -1
[stat.coins]
[stat.speed]
value = if(hungry, 0.5, 1)
[state.hungry]
enter = food <= 25
leave = food > 27
[cross_affect.starvation]
when = food <= 0
stat = health
add = -1
[action.eat]
args = amount
require = food < 100
do = food += amount
[action.shout]
do = emit(shout)
[effect.poison]
duration = 20s
period = 2s
do = health -= 2 * poison
max_stacks = 3
[life]
stat = health
downed_time = 30s
[archetype.wolf]
food = 60
"""


def commands(text):
    """Commands, given one a line or between semicolons."""
    return [words for line in re.split("[;\n]", text) if (words := line.split())]


def metric(connection, name):
    return float(re.search(rf"^survivald_{name}\S* (\S+)$", connection.call("METRICS"), re.M)[1])


def query(store, sql):
    """For a store that no daemon has open."""
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def cpu_seconds(daemon):
    """The main thread's processor time, which a slow disk or a busy machine cannot swell."""
    pid = daemon.process.pid
    fields = Path(f"/proc/{pid}/task/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK")


def store_files(daemon):
    beside = daemon.folder.glob(daemon.store.name + "*")
    return sorted(path for path in beside if ".db-history" not in path.name)


class DaemonCase(TestCase):
    def play(self, text=RULES, *settings, **options):
        """Starts `self.server`, and connects `self.game` to it."""
        self.server = self.start(text, *settings, **options)
        self.game = self.connect(self.server)

    def restart(self, cleanly=False):
        if cleanly:
            self.assertEqual(self.server.stop(), 0, self.server.log)
        else:
            self.server.crash()
        self.game = self.connect(self.server.start())

    def run_all(self, text):
        return [self.game.call(*words) for words in commands(text)]

    def reload(self, text):
        self.write("test.ini", text)
        self.game.call("RELOAD")

    def status(self, field):
        return self.game.map("STATUS")[field]

    def read(self, id, fields):
        return self.game.call("ACTOR.MGET", fields, id)

    def hash(self):
        return self.game.call("WORLD.HASH")

    def back_up(self):
        """The bytes of a backup."""
        path = self.folder / "backup"
        command = [SURVIVALCTL, "--socket", self.server.socket, "backup", path]
        subprocess.run(command, check=True, capture_output=True)
        data = path.read_bytes()
        path.unlink()
        return data

    def assert_will_not_start(self, daemon, status=None):
        """Returns its log."""
        daemon.log_path.unlink(missing_ok=True)
        daemon.launch()
        wait_until(lambda: not daemon.is_running() or "listening on" in daemon.log, timeout=60)
        self.assertNotIn(daemon.process.returncode, (None, 0), daemon.log)
        if status is not None:
            self.assertEqual(daemon.process.returncode, status, daemon.log)
        return daemon.log
