"""The first start on a store of format 1 converts it whole, or not at all."""

import socket
import tarfile
from ctypes import CDLL, c_int64, c_size_t

from daemon_case import EXIT_CONFIG, DaemonCase, query, store_files
from support import SOURCE, on_test_disk

RELEASED = SOURCE / "tests" / "released" / "0.1.0"
XXHASH = CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits_withSeed.restype = c_int64


class MigrationTest(DaemonCase):
    def unpack(self, name, *arguments, **options):
        self.server = self.daemon(self.folder / "game.ini", *arguments, **options)
        for path in store_files(self.server):
            path.unlink()
        with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
            for member in archive:
                self.write(member.name, archive.extractfile(member).read())

    def contents(self):
        return {path.name: path.read_bytes() for path in store_files(self.server)}

    def observe(self):
        with self.server.start().connect() as self.game:
            seen = self.hash(), self.game.events(), self.status("store_id")[:16]
        self.assertEqual(self.server.stop(), 0)
        return seen

    def test_a_crash_at_any_sync_loses_nothing(self):
        for name in "crashed-short", "clean-meanings_stopped":
            self.unpack(name)
            expected = self.observe()
            for syncs in range(100):
                self.unpack(name, environment=on_test_disk(SYNCS_BEFORE_CRASH=syncs))
                try:
                    with self.server.start().connect() as game:
                        game.call("PING")
                    self.server.crash()
                    break
                except (ChildProcessError, ConnectionError):
                    self.server.process.wait(60)
                self.server = self.daemon(self.folder / "game.ini")
                self.assertEqual(self.observe(), expected, f"{name} after {syncs} syncs")
            self.assertIn(syncs, range(5, 99))

    def test_it_leaves_the_new_format_and_one_backup_in_the_old(self):
        self.unpack("clean-meanings_stopped")
        self.assertEqual(self.observe(), self.observe())
        _, backup = sorted(store_files(self.server))
        self.assertEqual(query(backup, "PRAGMA user_version"), [(1,)])
        self.assertEqual(query(self.server.store, "PRAGMA user_version"), [(2,)])

    def test_a_start_that_fails_leaves_the_old_store_untouched(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            listen = f"server.listen=127.0.0.1:{taken.getsockname()[1]}"
            for name in "crashed-short", "clean-meanings_stopped":
                self.unpack(name, "--set", listen)
                before = self.contents()
                self.server.launch()
                self.assertEqual(self.server.process.wait(60), 1)
                self.assertTrue(self.contents() == before)

    def test_harm_that_only_a_new_preset_does_is_accepted_and_other_harm_is_not(self):
        """The store is made to say that its release's preset allowed 500 health."""
        self.play("[stat.health]\nmax = 500\n")
        self.run_all("ACTOR.SPAWN ann; ACTOR.SET ann health 500")
        self.assertEqual(self.server.stop(), 0)
        ((id, snapshot),) = query(self.server.store, "SELECT id, data FROM chunks")
        health = snapshot.index(b"max = 100", snapshot.rindex(b"[stat.health]\n"))
        snapshot = snapshot[:health] + b"max = 500" + snapshot[health:].removeprefix(b"max = 100")
        checksum = XXHASH.XXH3_64bits_withSeed(snapshot, c_size_t(len(snapshot)), c_int64(id))
        change = f"UPDATE chunks SET checksum = {checksum}, data = x'{snapshot.hex()}'"
        query(self.server.store, change)

        self.write("test.ini", "[stat.health]\nmax = 400\n")
        self.assert_will_not_start(self.server, EXIT_CONFIG)
        self.write("test.ini", "")
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read("ann", "health"), ["100"])
        self.assertEqual(len(list(self.folder.glob("default.db.backup-*"))), 1)
