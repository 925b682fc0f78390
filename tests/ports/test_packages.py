"""The Debian packages under a real systemd, used as docs/operations.md says. `install` runs it."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import SOURCE, Connection

INPUTS = Path("/results/inputs")
CONFIGS = Path("/etc/survivald")
CONFIG = CONFIGS / "survival.ini"
OWN_RULES = "[world]\nclock = manual\n[stat.thirst]\nstart = 33\n"


def setUpModule():
    assert Path("/run/test-units").is_dir(), "these tests change the system, so use `install`"


def steps_in_manual(containing):
    blocks = re.findall(r"```sh\n(.*?)```", (SOURCE / "docs/operations.md").read_text(), re.S)
    [block] = [block for block in blocks if containing in block]
    return block.replace("sudo ", "")


class Packages(unittest.TestCase):
    def shell(self, script, status=0):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=INPUTS, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, timeout=300, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        )
        self.assertEqual(done.returncode, status, f"{script}\n{done.stdout}")
        return done.stdout.strip()

    def tearDown(self):
        self.shell("systemctl stop 'survivald*'; dpkg --purge survivald;"
                   "rm -rf /etc/survivald /var/lib/survivald* /etc/systemd/system/*")

    def install(self, *options):
        return self.shell(f"apt-get install -y {' '.join(options)} ./survivald_*.deb")

    def process(self, unit="survivald"):
        return Path("/proc", self.shell(f"systemctl show --value --property MainPID {unit}"))

    def call(self, *words, socket="/run/survivald/default.sock"):
        with Connection(socket) as client:
            return client.map(*words) if words[0] == "ACTOR.GET" else client.call(*words)

    def spawn_hungry_actor(self, **place):
        self.call("ACTOR.SPAWN", "ann", **place)
        self.call("ACTOR.SET", "ann", "food", 12, **place)

    def assert_own_rules_and_hungry_actor(self, **place):
        ann = self.call("ACTOR.GET", "ann", **place)
        self.assertEqual((ann["food"], ann["thirst"]), ("12", "33"))

    def start_with_own_rules(self):
        self.install()
        CONFIG.write_text(OWN_RULES)
        self.shell("systemctl restart survivald")
        self.spawn_hungry_actor()

    def test_a_first_install_starts_the_service_and_a_purge_keeps_the_store(self):
        self.install()
        self.assertEqual(self.shell("systemctl is-enabled survivald"), "enabled")
        self.assertEqual(os.readlink(self.process() / "exe"), "/usr/bin/survivald")
        self.assertIn("internal", self.shell("survivalctl status"))
        self.shell("systemctl reload survivald")
        process = self.process()
        self.shell("apt-get purge -y survivald")
        self.assertFalse(process.exists() or CONFIGS.exists())
        self.assertTrue(Path("/var/lib/survivald/default.db").exists())

    def test_an_upgrade_restarts_it_unless_the_config_is_refused(self):
        self.start_with_own_rules()
        first = self.process()
        self.install("--reinstall")
        second = self.process()
        self.assertNotEqual(second, first)
        self.assert_own_rules_and_hungry_actor()
        CONFIG.write_text("[wrold]\n")
        self.assertIn(f"mend {CONFIG}", self.install("--reinstall"))
        self.assertEqual(self.process(), second)

    def test_it_takes_over_from_release_0_1_0_installed_from_source(self):
        self.shell("apt-get install -y libuv1 libinih1 libmicrohttpd12 libhiredis-dev libncursesw6")
        self.shell("tar -C / --keep-directory-symlink -xf release.tar; systemd-sysusers")
        self.addCleanup(shutil.rmtree, "/usr/local/share/survivald")
        config = "include = /usr/local/share/survivald/dedicated.ini\n" + OWN_RULES
        units = {"survivald": "/run/survivald/default.sock",
                 "survivald@eu1": "/run/survivald-eu1/eu1.sock"}
        CONFIG.write_text(config)
        (CONFIGS / "eu1.ini").write_text(config)
        for unit, socket in units.items():
            self.shell(f"systemctl daemon-reload; systemctl enable --now {unit}")
            self.assertEqual(os.readlink(self.process(unit) / "exe"), "/usr/local/bin/survivald")
            self.spawn_hungry_actor(socket=socket)

        self.install()
        self.assertEqual(CONFIG.read_text(), config)
        self.assertEqual(self.shell("command -v survivalctl"), "/usr/bin/survivalctl")
        self.assertEqual(self.shell("find /etc/systemd/system -xtype l"), "")
        for unit, socket in units.items():
            self.assertEqual(os.readlink(self.process(unit) / "exe"), "/usr/bin/survivald")
            self.assertEqual(self.shell(f"systemctl is-enabled {unit}"), "enabled")
            self.assert_own_rules_and_hungry_actor(socket=socket)
            self.shell(f"systemctl reload {unit}")

    def test_the_manuals_backup_and_restore(self):
        self.start_with_own_rules()
        self.shell(steps_in_manual("survivalctl backup"))
        self.call("ACTOR.SET", "ann", "food", 99)
        self.shell(steps_in_manual("BACKUP.db").replace("BACKUP.db", "/var/backups/survival-*.db"))
        self.assert_own_rules_and_hungry_actor()
        self.assertEqual(len(list(Path("/var/lib/survivald").glob("old.*/default.db"))), 1)
