"""A power cut: a copy of the disk, taken while what was not synced is only in memory."""

import random
import shlex
import shutil
import signal
import subprocess

from daemon_case import RULES, DaemonCase
from support import SURVIVALD


class PowerCutTest(DaemonCase):
    def setUp(self):
        super().setUp()
        self.image, disk = self.folder / "image", self.folder / "disk"
        disk.mkdir()
        with open(self.image, "wb") as image:
            image.truncate(48 << 20)
        # The mount ends with the daemon, and each start seems to follow another boot.
        mount = shlex.join(["mount", "-o", "loop,commit=600", str(self.image), str(disk)])
        inside = shlex.join(["sh", "-c", f'{mount} && exec "$0" "$@"'])
        unshare = f"unshare --mount --time --boottime $(($$ * 10)) {inside}"
        trial = f"mkfs.ext4 -q -E lazy_itable_init=0 {self.image} && {unshare} true"
        if subprocess.run(trial, shell=True, capture_output=True).returncode != 0:
            self.skipTest("this user cannot mount an image")
        self.server = self.daemon(self.write("test.ini", RULES), "--set", "world.clock=manual")
        self.server.environment["STATE_DIRECTORY"] = str(disk)
        self.server.program = self.write("run", f'#!/bin/sh\nexec {unshare} {SURVIVALD} "$@"\n')
        self.server.program.chmod(0o755)

    def start_with(self, sync):
        self.write("test.ini", f"{RULES}[storage]\nsync = {sync}\n")
        self.game = self.connect(self.server.start())

    def cut_power(self):
        self.server.process.send_signal(signal.SIGSTOP)
        copy = shutil.copyfile(self.image, self.folder / "copy")
        self.server.crash()
        copy.rename(self.image)

    def change(self, chance, count):
        for _ in range(count):
            size = chance.choice((1, 1, 1, 1, 10, 100, 400, 400, 400, 400, 700))
            pairs = [("ann", f"{chance.randrange(10**6):060}") for _ in range(size)]
            self.game.call("ACTOR.MSET", "coins", *sum(pairs, ()))

    def test_all_that_was_acknowledged_is_there(self):
        chance = random.Random(1)
        self.start_with("full")
        self.run_all("ACTOR.SPAWN ann")
        for count in 0, 1, 2, 5, 20, 60, 400:
            self.change(chance, count)
            self.run_all("ACTOR.ADD ann food -1; ACTOR.ADD ann food -1")
            before = self.hash(), self.status("store_id")
            self.cut_power()
            self.start_with("full")
            self.assertEqual((self.hash(), self.status("store_id")), before)

    def test_a_reload_to_full_sync_makes_earlier_commits_safe_too(self):
        self.start_with("normal")
        self.run_all("ACTOR.SPAWN ann; ACTOR.ADD ann coins 1; ACTOR.ADD ann coins 1")
        self.write("test.ini", RULES)
        self.run_all("RELOAD; ACTOR.ADD ann coins 1; ACTOR.ADD ann coins 1")
        self.cut_power()
        self.start_with("full")
        self.assertEqual(self.read("ann", "coins"), ["4"])

    def test_without_full_sync_it_goes_back_and_starts_an_epoch(self):
        self.start_with("full")
        self.run_all("ACTOR.SPAWN ann; ACTOR.ADD ann coins 1; ACTOR.ADD ann coins 1")
        self.write("test.ini", f"{RULES}[storage]\nsync = normal\n")
        self.run_all("RELOAD")
        self.run_all("ACTOR.ADD ann coins 1;" * 3)
        store_id = self.status("store_id")
        self.cut_power()
        self.start_with("normal")
        self.assertIn(self.read("ann", "coins")[0], ("2", "3", "4"))
        self.assertNotEqual(self.status("store_id"), store_id)
