"""A damaged store stops start-up, and is left as it was found."""

import os
import subprocess
from random import Random

from daemon_case import EXIT_DAMAGED, RULES, DaemonCase, metric, query, store_files
from support import SURVIVALD

PAGE_SIZE = 16384
TAIL_START = 4096
MARKER = "a_rather_unusual_id"


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


class DamageTest(DaemonCase):
    def setUp(self):
        """Leaves a snapshot in the file, and a journal in its log and its tail."""
        super().setUp()
        self.play()
        self.run_all(f"ACTOR.SPAWN {MARKER}")
        self.restart(cleanly=True)
        self.run_all(f"ACTOR.ADD {MARKER} coins 1;" * 3)
        self.expected_hash, self.store_id = self.hash(), self.status("store_id")
        self.server.crash()
        self.store, self.wal = self.server.store, self.folder / "default.db-wal"
        self.tail = self.folder / "default.db-last"

    def contents(self):
        return {path: path.read_bytes() for path in store_files(self.server)}

    def restore(self, contents):
        for path in store_files(self.server):
            path.unlink()
        for path, data in contents.items():
            path.write_bytes(data)

    def spoil_marker(self):
        self.store.write_bytes(self.store.read_bytes().replace(b"unusual", b"unusuam"))

    def stop_cleanly(self):
        self.assertEqual(self.server.start().stop(), 0)

    def assert_refused_untouched(self, cause="damaged"):
        before = self.contents()
        log = self.assert_will_not_start(self.server, EXIT_DAMAGED)
        self.assertRegex(log, f"default.db.*{cause}")
        self.assert_untouched(before)

    def assert_untouched(self, before):
        after = self.contents()
        changed = [path.name for path in after | before if after.get(path) != before.get(path)]
        self.assertEqual(changed, [])

    def test_a_flipped_byte_in_the_snapshot(self):
        self.spoil_marker()
        self.assert_refused_untouched()

    def test_a_flipped_byte_after_a_clean_stop(self):
        self.stop_cleanly()
        self.spoil_marker()
        self.assert_refused_untouched()

    def test_a_truncated_or_empty_file(self):
        self.stop_cleanly()
        whole = self.contents()
        for size in self.store.stat().st_size - PAGE_SIZE, PAGE_SIZE + 1, 100, 1, 0:
            with self.subTest(size):
                self.restore(whole)
                os.truncate(self.store, size)
                self.assert_refused_untouched()

    def test_a_file_cut_to_nothing_keeps_its_log(self):
        whole = self.contents()
        for size in 1, 0:
            with self.subTest(size):
                self.restore(whole)
                os.truncate(self.store, size)
                self.assert_refused_untouched()

    def test_a_damaged_or_missing_log(self):
        whole = self.contents()
        for form, damage in {
            "header": lambda: flip(self.wal, 17),
            "commit": lambda: flip(self.wal, 100),
            "cut short": lambda: os.truncate(self.wal, PAGE_SIZE),
            "missing": self.wal.unlink,
        }.items():
            with self.subTest(form):
                self.restore(whole)
                damage()
                self.assert_refused_untouched("-wal")

    def test_a_damaged_or_missing_tail(self):
        whole = self.contents()
        for form, damage in {
            "first commit": lambda: flip(self.tail, TAIL_START + 12),
            "last commit": lambda: flip(self.tail, -1),
            "cut short": lambda: os.truncate(self.tail, self.tail.stat().st_size - 1),
            "cut off": lambda: os.truncate(self.tail, TAIL_START),
            "missing": self.tail.unlink,
        }.items():
            with self.subTest(form):
                self.restore(whole)
                damage()
                self.assert_refused_untouched("-last")

    def test_the_advice_for_a_damaged_tail_keeps_its_sound_commits(self):
        flip(self.tail, -1)
        log = self.assert_will_not_start(self.server, EXIT_DAMAGED)
        self.assertIn(" 1 acknowledged commits are missing", log)
        subprocess.run(log.split("run: ")[1].splitlines()[0], shell=True, capture_output=True)
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read(MARKER, "coins"), ["2"])
        self.assertNotEqual(self.status("store_id"), self.store_id)

    def test_a_missing_log_is_noticed_without_full_sync(self):
        self.restore({})
        self.play(RULES, "storage.sync=normal")
        self.run_all("ACTOR.SPAWN ann")
        self.server.crash()
        self.wal.unlink()
        self.assert_refused_untouched("-wal")

    def test_the_file_alone_after_a_crash(self):
        self.restore({self.store: self.store.read_bytes()})
        self.assert_refused_untouched("not closed cleanly.*default.db-wal")
        self.write("default.db-last", "")  # as the message says
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read(MARKER, "coins"), ["0"])
        self.assertNotEqual(self.status("store_id"), self.store_id)

    def test_a_log_that_another_program_has_folded_in_is_not_missed(self):
        query(self.store, "SELECT count(*) FROM journal")
        self.assertFalse(self.wal.exists())
        self.game = self.connect(self.server.start())
        self.assertEqual(self.hash(), self.expected_hash)
        self.assertEqual(self.status("store_id"), self.store_id)

    def test_an_older_copy_of_the_file_under_the_log(self):
        self.stop_cleanly()
        older = self.store.read_bytes()
        self.game = self.connect(self.server.start())
        self.run_all(f"ACTOR.ADD {MARKER} coins 1")
        self.server.crash()
        self.store.write_bytes(older)
        self.assert_refused_untouched("left by another store")

    def test_a_store_that_cannot_be_written_is_not_called_damaged(self):
        script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
        for path in self.store, self.wal:
            read_only = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
            if subprocess.run([*read_only, "true"], capture_output=True).returncode != 0:
                self.skipTest("this user cannot mount")
            before = self.contents()
            command = [*read_only, SURVIVALD, *self.server.arguments]
            result = subprocess.run(
                command, env=self.server.environment, capture_output=True, text=True, timeout=60
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"cannot be used: {path} is read-only", result.stderr)
            self.assert_untouched(before)

    def test_a_log_without_its_file(self):
        self.store.unlink()
        self.assert_refused_untouched("missing")

    def test_a_backup_copied_over_a_crashed_store(self):
        self.restore({})
        self.play()
        self.run_all("ACTOR.SPAWN ann; ACTOR.ADD ann coins 5")
        backup = self.back_up()
        self.server.crash()
        self.store.write_bytes(backup)
        self.assert_refused_untouched("left by another store")
        self.wal.unlink()
        for _ in range(2):
            self.game = self.connect(self.server.start())
            self.assertEqual(self.read("ann", "coins"), ["5"])
            self.server.crash()

    def test_a_backup_copied_under_a_log_that_holds_a_snapshot(self):
        self.game = self.connect(self.server.start())
        backup = self.back_up()
        while metric(self.game, "snapshots_total") == 0:
            self.game.call("WORLD.SET", *["night", "0" * 600] * 200)
        self.server.crash()
        self.store.write_bytes(backup)
        self.assert_refused_untouched("left by another store")

    def test_a_store_behind_a_symbolic_link(self):
        self.stop_cleanly()
        (self.folder / "disk").mkdir()
        self.store.symlink_to(self.store.rename(self.folder / "disk/far.db"))
        self.game = self.connect(self.server.start())
        self.run_all(f"ACTOR.ADD {MARKER} coins 1")
        self.restart()
        self.assertEqual(self.read(MARKER, "coins"), ["4"])
        self.server.crash()
        (self.folder / "disk/far.db-wal").unlink()
        self.assert_refused_untouched("-wal")

    def test_a_missing_row_of_the_journal(self):
        query(self.store, "DELETE FROM journal WHERE id = (SELECT min(id) FROM journal)")
        self.assert_refused_untouched()

    def test_a_missing_table(self):
        query(self.store, "DROP TABLE journal")
        self.assert_refused_untouched("a table is missing")

    def test_a_foreign_file(self):
        self.restore({self.store: b"[survival]\n" * 1000})
        self.assert_refused_untouched()
        self.restore({})
        query(self.store, "CREATE TABLE players(name)")
        self.assert_refused_untouched("not a survivald store")

    def test_a_store_from_a_newer_version(self):
        self.stop_cleanly()
        query(self.store, "PRAGMA user_version = 1000")
        self.assert_refused_untouched("newer version")

    def test_a_flipped_byte_anywhere_is_refused_or_harmless(self):
        whole, random, refusals = self.contents(), Random(1), 0
        for _ in range(int(os.environ.get("FLIPS", 40))):
            path = random.choice((self.store, self.store, self.wal, self.tail))
            offset = random.choice([at for at, byte in enumerate(whole[path]) if byte])
            with self.subTest(file=path.name, offset=offset):
                self.restore(whole)
                flip(path, offset)
                before = self.contents()
                try:
                    self.game = self.connect(self.server.start())
                except ChildProcessError:
                    refusals += 1
                    self.assertIn(self.server.process.returncode, (1, EXIT_DAMAGED))
                    self.assert_untouched(before)
                else:
                    with self.game:
                        found_hash = self.hash()
                    self.server.crash()
                    self.assertEqual(found_hash, self.expected_hash)
        self.assertGreater(refusals, 0)
