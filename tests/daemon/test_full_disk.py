"""While the store cannot be written nothing is acknowledged, and afterwards play goes on."""

import resource
import subprocess
import time
from pathlib import Path

from daemon_case import RULES, DaemonCase
from support import SURVIVALD, ReplyError, wait_until

IN_NEW_MOUNTS = ["unshare", "--map-root-user", "--mount"]


class FullDiskTest(DaemonCase):
    def add_until_refused(self):
        """Returns how many were acknowledged."""
        self.run_all("ACTOR.SPAWN ann")
        for count in range(20000):
            try:
                self.game.call("ONCE", "game", count + 1, "ACTOR.ADD", "ann", "coins", 1)
            except (ConnectionError, ReplyError):
                self.game = self.connect(self.server)
                return count
        self.fail("the store never filled up")

    def check_failing(self):
        self.assertEqual(self.status("storage"), "failing")
        self.assertIn("cannot write the store", self.server.log)
        for words in ["ACTOR.KILL", "ann"], ["ACTOR.GET", "ann"], ["RELOAD"]:
            self.assert_refused(self.game, "STORAGE", *words)

    def check_carries_on(self, acknowledged):
        wait_until(lambda: self.status("storage") == "ok")
        resent = self.game.call("ONCE", "game", acknowledged + 1, "ACTOR.ADD", "ann", "coins", 1)
        self.assertEqual(resent, str(acknowledged + 1))
        self.assertEqual(self.read("ann", "coins,life"), [resent, "alive"])

    def limit_file_size(self, size):
        limits = size, resource.RLIM_INFINITY
        resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE, limits)

    def fail_writes(self, **options):
        self.play(**options)
        self.limit_file_size(20000)
        acknowledged = self.add_until_refused()
        self.check_failing()
        return acknowledged

    def test_it_carries_on_once_writes_work_again(self):
        acknowledged = self.fail_writes()
        self.limit_file_size(resource.RLIM_INFINITY)
        self.check_carries_on(acknowledged)
        before = self.hash()
        self.restart()
        self.assertEqual(self.hash(), before)

    def test_a_stop_meanwhile_loses_nothing_that_was_acknowledged(self):
        acknowledged = self.fail_writes()
        self.assertNotEqual(self.server.stop(), 0)
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read("ann", "coins"), [str(acknowledged)])

    def test_the_clock_stands_still_meanwhile(self):
        self.fail_writes(clock="realtime")
        self.assertEqual(self.status("clock"), "waiting")
        stopped_ms = self.status("time_ms")
        for _ in range(200):
            self.assertEqual(self.status("time_ms"), stopped_ms)
        self.limit_file_size(resource.RLIM_INFINITY)
        wait_until(lambda: self.status("time_ms") > stopped_ms)

    def test_files_that_are_moved_away_take_no_more_commits(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        for path in self.server.store, self.folder / "default.db-wal":
            coins = int(self.read("ann", "coins")[0])
            moved = path.rename(self.folder / "moved")
            with self.assertRaises(ConnectionError):
                self.game.call("ONCE", "game", coins + 1, "ACTOR.ADD", "ann", "coins", 1)
            self.game = self.connect(self.server)
            self.check_failing()
            self.assertIn("moved or deleted", self.server.log)
            self.assertIn("ann", self.game.call("BACKUP"))
            moved.rename(path)
            self.check_carries_on(coins)

    def test_a_copy_of_the_log_does_not_pass_for_it(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        log = self.folder / "default.db-wal"
        log.write_bytes(log.rename(self.folder / "moved").read_bytes())
        with self.assertRaises(ConnectionError):
            self.game.call("ACTOR.SPAWN", "bob")
        self.game = self.connect(self.server)
        self.check_failing()
        self.assertNotEqual(self.server.stop(), 0)
        self.assertNotIn("all that was acknowledged", self.server.log)

    def test_a_stop_keeps_the_log_if_the_file_has_been_replaced_by_a_copy(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann; ACTOR.ADD ann coins 5")
        self.write("copy", self.server.store.read_bytes()).rename(self.server.store)
        self.assertNotEqual(self.server.stop(), 0)
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read("ann", "coins"), ["5"])

    def test_a_backup_that_is_copied_over_the_live_store_is_noticed(self, quiet_s=0):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        backup = self.back_up()
        self.run_all("ACTOR.ADD ann coins 5")
        self.server.store.touch()
        self.run_all("ACTOR.ADD ann coins 5")
        time.sleep(quiet_s)
        self.run_all("ACTOR.ADD ann coins 5")
        self.server.store.write_bytes(backup)
        with self.assertRaises(ConnectionError):
            self.game.call("ACTOR.SPAWN", "bob")
        self.game = self.connect(self.server)
        self.check_failing()
        self.assertIn("overwritten", self.server.log)
        self.assertNotEqual(self.server.stop(), 0)
        self.assertEqual(self.server.store.read_bytes(), backup)

    def test_it_is_noticed_too_once_the_daemon_trusts_the_time_of_change(self):
        self.test_a_backup_that_is_copied_over_the_live_store_is_noticed(quiet_s=3.1)

    def test_a_file_system_that_is_really_full(self):
        disk = self.folder / "disk"
        disk.mkdir()
        mount = 'mount -t tmpfs -o size=1m none "$0" && exec "$@"'
        on_small_disk = [*IN_NEW_MOUNTS, "sh", "-c", mount, disk]
        if subprocess.run([*on_small_disk, "true"], capture_output=True).returncode != 0:
            self.skipTest("this user cannot mount a tmpfs")
        self.server = self.daemon()
        arguments = [self.write("test.ini", RULES), "--set", f"storage.path={disk}/small.db"]
        with open(self.server.log_path, "wb") as log:
            self.server.process = subprocess.Popen(
                [*on_small_disk, SURVIVALD, *arguments], stderr=log, env=self.server.environment
            )
        wait_until(self.server.is_ready)
        self.game = self.connect(self.server)
        ballast = Path(f"/proc/{self.server.process.pid}/root{disk}/ballast")
        ballast.write_bytes(bytes(700000))
        acknowledged = self.add_until_refused()
        self.check_failing()
        self.assertIn("full", self.server.log)
        ballast.unlink()
        self.check_carries_on(acknowledged)
