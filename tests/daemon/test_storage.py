"""What the store holds, and when it is written."""

import random
import shutil
import time

from daemon_case import RULES, DaemonCase, cpu_seconds, metric, query, store_files
from support import wait_until


class StorageTest(DaemonCase):
    def fingerprint(self):
        return [(path, path.read_bytes()) for path in store_files(self.server)]

    def stored_size(self):
        return sum(path.stat().st_size for path in store_files(self.server))

    def test_a_clean_stop_leaves_one_file_with_a_snapshot_and_no_journal(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann; EFFECT.APPLY ann poison; WORLD.ADVANCE 2500ms")
        before = self.hash()
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual(store_files(self.server), [self.server.store])
        self.assertEqual(query(self.server.store, "SELECT count(*) FROM journal"), [(0,)])
        self.game = self.connect(self.server.start())
        self.assertEqual(self.hash(), before)

    def test_an_instance_with_nobody_in_play_writes_nothing(self):
        self.play(RULES, clock="realtime")
        self.run_all("ACTOR.SPAWN ann; ACTOR.END ann quit")
        before = self.fingerprint()
        time.sleep(1.2)
        self.run_all("STATUS; ACTOR.GET ann; XREAD STREAMS events 0")
        self.assertEqual(self.fingerprint(), before)

    def test_quiet_time_is_committed_unasked(self):
        self.play(RULES, clock="realtime")
        self.run_all("ACTOR.SPAWN ann; GAME.ATTACH game TIMEOUT 1h")
        start_ms = self.status("time_ms")
        for _ in range(2):
            before = self.fingerprint()
            wait_until(lambda: self.fingerprint() != before)
        self.restart()
        self.assertGreater(self.status("time_ms"), start_ms)

    def test_an_event_that_was_shown_is_not_taken_back_by_a_crash(self):
        self.play(RULES, clock="realtime")
        self.run_all("GAME.ATTACH game TIMEOUT 1h; ACTOR.SPAWN ann")
        after = self.status("last_event")
        self.run_all("EFFECT.APPLY ann poison 30ms")
        shown = wait_until(lambda: self.game.events(after)[1:])
        self.restart()
        self.assertEqual(self.game.events(after)[1:], shown)

    def test_the_store_stays_bounded(self):
        self.play(RULES, "storage.sync=normal")
        id = "x" * 128
        self.game.call("ACTOR.SPAWN", id)
        changes = [
            ["ACTOR.SET", id, *(word for i in range(200) for word in ("coins", f"{n + i:059}"))]
            for n in range(0, 12000, 200)
        ]
        largest = 0
        for _ in range(60):  # 48 MB of journal
            self.assertEqual(set(self.game.pipeline(changes)), {"OK"})
            largest = max(largest, self.stored_size())
        self.assertLess(largest, 24 << 20)
        self.assertGreater(metric(self.game, "snapshots_total"), 4)

    def test_a_small_commit_writes_little(self):
        self.play()
        ids = [f"player-{n:023}" for n in range(10)]
        self.game.pipeline(["ACTOR.SPAWN", id] for id in ids)
        before = self.stored_size()
        for frame in range(200):
            inputs = [["ACTOR.SET", id, "coins", frame % 2] for id in ids]
            self.game.pipeline([["ONCE", "game", frame + 1, "ACTOR.DO", ids[0], "eat", 1], *inputs])
        self.assertIn((self.stored_size() - before) // 200, range(300, 512))

    def test_a_commit_spells_an_id_out_about_once(self):
        self.play()
        ids = [f"player-{n:023}" for n in range(10)]
        self.game.pipeline(["ACTOR.SPAWN", id] for id in ids)
        self.run_all("WORLD.ADVANCE 1s")
        before = self.stored_size()
        pairs = [(ids[n % 10], n) for n in range(1000)]
        self.game.call("ACTOR.MSET", "coins", *sum(pairs, ()))
        self.assertLess(self.stored_size() - before, 16 * 1000)
        self.restart()
        coins = self.game.call("ACTOR.MGET", "coins", *ids)
        self.assertEqual(coins, [str(n) for n in range(990, 1000)])

    def test_small_and_large_commits_in_any_order_survive_a_crash(self):
        chance = random.Random(1)
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        for _ in range(8):
            for _ in range(chance.randrange(120)):
                size = chance.choice((1, 1, 1, 10, 100, 400, 400, 400, 400, 400, 400, 700))
                pairs = [("ann", f"{chance.randrange(10**6):060}") for _ in range(size)]
                self.game.call("ACTOR.MSET", "coins", *sum(pairs, ()))
                self.run_all("ACTOR.ADD ann food -0.01")
            before = self.hash(), self.status("store_id")
            self.restart()
            self.assertEqual((self.hash(), self.status("store_id")), before)

    def test_a_tail_that_is_lost_while_the_daemon_runs_is_made_again(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        tail = self.folder / "default.db-last"
        for count, lose in enumerate(
            (
                tail.unlink,
                lambda: tail.write_bytes(b""),
                lambda: self.write("copy", tail.read_bytes()).rename(tail),
            ),
            start=1,
        ):
            for step in range(6):
                if step == 3:
                    lose()
                self.game.call("ACTOR.ADD", "ann", "coins", 1)
            store_id = self.status("store_id")
            self.restart()
            self.assertEqual(self.read("ann", "coins"), [str(6 * count)])
            self.assertEqual(self.status("store_id"), store_id)

    def test_the_space_of_destroyed_actors_is_given_back(self):
        self.play(RULES, "limits.events=100", "history.keep=0")
        ids = [f"{n:0128}" for n in range(100_000)]
        self.game.pipeline(["ACTOR.SPAWN", id] for id in ids)
        self.restart(cleanly=True)
        self.assertGreater(self.server.store.stat().st_size, 12 << 20)
        self.game.pipeline(["ACTOR.END", id, "destroyed"] for id in ids)
        self.restart(cleanly=True)
        self.assertLess(self.server.store.stat().st_size, 2 << 20)

    def test_reads_that_are_pipelined_with_changes_cause_no_snapshot(self):
        self.play()
        self.game.pipeline(["ACTOR.SPAWN", n] for n in range(50_000))
        self.restart(cleanly=True)
        start = cpu_seconds(self.server)
        while cpu_seconds(self.server) < start + 1.5:
            self.game.pipeline([["ACTOR.ADD", 0, "coins", 1], *[["WORLD.HASH"]] * 10])
        self.assertEqual(metric(self.game, "snapshots_total"), 0)

    def test_an_import_with_many_unknown_stats_costs_one_actor(self):
        self.play("[survival]\npreset = none\n" + "".join(f"[stat.s{n}]\n" for n in range(256)))
        self.run_all("ACTOR.SPAWN ann; ACTOR.SET ann s255 7")
        exported = self.game.call("ACTOR.EXPORT", "ann")
        self.assertEqual(self.server.stop(), 0)
        self.server.store.unlink()
        self.play()
        self.game.pipeline(["ACTOR.SPAWN", n] for n in range(50_000))
        self.restart(cleanly=True)
        size = self.server.store.stat().st_size
        self.game.call("ACTOR.IMPORT", "ann", exported)
        self.restart(cleanly=True)
        self.assertLess(self.server.store.stat().st_size, 3 * size)
        self.assertLess(self.server.memory_kb("VmHWM"), 50_000 * 256 * 8 // 1024)
        self.write("test.ini", RULES + "[stat.s255]\nmax = 5\n")
        self.assertIn("s255 for 1 actor", self.assert_refused(self.game, "CONFIG", "RELOAD"))

    def test_a_replay_ends_with_a_snapshot(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        self.restart()
        self.run_all("PING")
        self.server.crash()
        self.assertEqual(query(self.server.store, "SELECT count(*) FROM journal"), [(0,)])

    def test_each_restore_starts_an_epoch_and_a_restart_does_not(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        backup, ids = self.back_up(), [self.status("store_id")]
        for _ in range(2):
            self.assertEqual(self.server.stop(), 0)
            self.server.store.write_bytes(backup)
            self.game = self.connect(self.server.start())
            ids.append(self.status("store_id"))
            for cleanly in False, True:
                self.restart(cleanly)
                self.assertEqual(self.status("store_id"), ids[-1])
        self.assertEqual((len({id[:16] for id in ids}), len({id[16:] for id in ids})), (1, 3))

    def test_a_stopped_store_that_is_copied_back_starts_an_epoch(self):
        self.play()
        copy, ids = self.folder / "copy", [self.status("store_id")]
        for copy_file in shutil.copyfile, shutil.copy2:
            self.assertEqual(self.server.stop(), 0)
            copy_file(self.server.store, copy)
            self.game = self.connect(self.server.start())
            self.assertEqual(self.status("store_id"), ids[-1])
            self.run_all("ACTOR.SPAWN ann")
            self.assertEqual(self.server.stop(), 0)
            time.sleep(0.03)  # quicker than this, a copy cannot be told by its times
            copy_file(copy, self.server.store)
            self.game = self.connect(self.server.start())
            self.assertNotIn(self.status("store_id"), ids)
            self.assertEqual((self.status("actors"), self.status("epoch_event")), (0, "0-0"))
            ids.append(self.status("store_id"))

    def test_a_second_daemon_on_the_same_store_or_socket_is_refused(self):
        self.play()
        self.run_all("ACTOR.SPAWN ann")
        before = self.fingerprint()
        for shared in f"storage.path={self.server.store}", f"server.socket={self.server.socket}":
            second = self.daemon("--set", "server.name=second", "--set", shared, name="second")
            self.assertIn("in use", self.assert_will_not_start(second))
            self.assertEqual(store_files(second), [])
        self.assertEqual(self.fingerprint(), before)
        self.assertEqual(self.connect(self.server).call("ACTOR.SPAWN", "ann"), "playing")
