"""A real daemon on a disk whose syncs are slow, or do not return."""

import contextlib
import http.client
import os
import time

from daemon_case import RULES, DaemonCase, metric
from support import free_port, on_test_disk, pack, wait_until

HUNG_MS = 600_000


class SlowDiskTest(DaemonCase):
    def play_on_slow_disk(self, *settings, **options):
        self.delay = self.write("delay", "")
        environment = on_test_disk(SYNC_DELAY_FILE=self.delay)
        self.play(RULES, *settings, environment=environment, **options)
        self.addCleanup(self.set_sync_ms, 0)

    def set_sync_ms(self, milliseconds):
        os.truncate(self.delay, milliseconds)

    def test_replies_go_on_while_the_clock_calls_for_one_snapshot_after_another(self):
        self.play_on_slow_disk("world.time_scale=10000", clock="realtime")
        self.run_all("WORLD.PAUSE; ACTOR.SPAWN ann")
        self.game.pipeline(["ACTOR.SPAWN", f"{n:0128}"] for n in range(50_000))
        self.run_all("ACTOR.PAUSE ann; WORLD.RESUME")
        self.set_sync_ms(100)
        first = metric(self.game, "snapshots_total")
        replies = 0
        while metric(self.game, "snapshots_total") < first + 2:
            replies += 1
            self.assertEqual(self.game.call("ACTOR.ADD", "ann", "coins", 1), str(replies))
        # A snapshot has 7 chunks or more, and replies went out between them.
        self.assertGreater(replies, 4)
        self.set_sync_ms(0)
        self.restart()
        self.assertEqual(self.read("ann", "coins"), [str(replies)])

    def test_a_sync_that_does_not_return_counts_as_a_failed_write(self):
        self.play_on_slow_disk(clock="realtime")
        self.run_all("ACTOR.SPAWN ann")
        self.set_sync_ms(HUNG_MS)
        with self.assertRaises(ConnectionError):
            self.game.call("ONCE", "game", 1, "ACTOR.ADD", "ann", "coins", 1)
        self.game = self.connect(self.server)
        self.assertEqual(self.game.call("PING"), "PONG")
        self.assertEqual((self.status("storage"), self.status("clock")), ("failing", "waiting"))
        self.assertIn("not answered", self.assert_refused(self.game, "STORAGE", "WORLD.PAUSE"))
        wait_until(lambda: "the disk has not answered" in self.server.log)
        self.assertEqual(metric(self.game, "storage_failing"), 1)

        self.set_sync_ms(0)
        wait_until(lambda: self.status("storage") == "ok")
        self.assertEqual(self.game.call("ONCE", "game", 1, "ACTOR.ADD", "ann", "coins", 1), "1")
        self.restart()
        self.assertEqual(self.read("ann", "coins"), ["1"])

    def test_a_lone_client_gets_its_replies_whole_and_only_after_the_sync(self):
        self.play_on_slow_disk()
        self.run_all("ACTOR.SPAWN ann")
        self.set_sync_ms(30)
        for count, size in enumerate((1, 40_000, 60_000, 300_000), start=1):
            start = time.monotonic()
            replies = self.game.pipeline([["ACTOR.ADD", "ann", "coins", 1], ["ECHO", "x" * size]])
            self.assertEqual(replies, [str(count), "x" * size])
            self.assertGreater(time.monotonic() - start, 0.028)

    def test_a_client_that_takes_a_leaver_s_descriptor_does_not_get_its_reply(self):
        self.play_on_slow_disk()
        self.run_all("ACTOR.SPAWN ann")
        self.set_sync_ms(50)
        for count in range(1, 4):
            with self.server.connect() as leaver:
                leaver.socket.sendall(pack("PING"))  # left unread, so closing resets
                time.sleep(0.01)
                leaver.socket.sendall(pack("ACTOR.ADD", "ann", "coins", 1))
                time.sleep(0.01)
            with self.server.connect() as newcomer:
                time.sleep(0.06)
                self.assertEqual(newcomer.call("ECHO", count), str(count))

    def assert_mostly_ends_before(self, timer_s, attempt):
        """That it does not rely on one of the daemon's timers. A busy machine may delay some."""
        lead = 0
        for _ in range(20):
            start = time.monotonic()
            attempt()
            lead += 1 if time.monotonic() - start < timer_s else -1
            if lead == 3:
                return
        self.fail(f"it mostly took more than {timer_s} s")

    def test_a_lone_subscriber_with_little_room_is_fed_on_without_another_command(self):
        self.play_on_slow_disk("limits.output_size=64KB", "history.keep=0")
        ids = [f"{n:0100}" for n in range(300)]
        self.game.pipeline((["ACTOR.SPAWN", id] for id in ids), depth=100)
        self.run_all("HELLO 3; SUBSCRIBE events")
        self.set_sync_ms(20)

        def starve_and_feed():
            for food, type in (0, "state_entered"), (100, "state_left"):
                self.game.call("ACTOR.MSET", "food", *(word for id in ids for word in (id, food)))
                for _ in ids:
                    self.assertIn(type, self.game.read()[2])

        self.assert_mostly_ends_before(1, starve_and_feed)

    def test_metrics_leave_with_the_commit_of_a_lone_client(self):
        port = free_port()
        self.play_on_slow_disk(f"server.http=127.0.0.1:{port}")
        self.run_all("ACTOR.SPAWN ann")
        self.set_sync_ms(50)

        def scrape_during_a_commit():
            self.game.send("ACTOR.ADD", "ann", "coins", 1)
            time.sleep(0.01)
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as web:
                web.request("GET", "/metrics")
                self.assertIn(b"survivald_", web.getresponse().read())
            self.game.read()

        self.assert_mostly_ends_before(0.4, scrape_during_a_commit)

    def test_a_stop_gives_up_on_a_hung_disk(self):
        self.play_on_slow_disk()
        self.run_all("ACTOR.SPAWN ann; ACTOR.ADD ann coins 1")
        self.set_sync_ms(HUNG_MS)
        self.game.socket.sendall(pack("ACTOR.SPAWN", "bob"))
        time.sleep(0.1)
        self.assertEqual(self.server.stop(), 74)
        self.assertEqual(self.game.stream.read(), b"")
        self.set_sync_ms(0)
        self.game = self.connect(self.server.start())
        self.assertEqual(self.read("ann", "coins"), ["1"])

    def test_a_first_start_syncs_the_parent_of_each_folder_that_it_makes(self):
        synced = self.folder / "synced"
        environment = on_test_disk(SYNC_LOG_FILE=synced)
        self.play(RULES, f"storage.path={self.folder}/a/b/game.db", environment=environment)
        self.run_all("PING")
        for folder in self.folder, self.folder / "a", self.folder / "a/b":
            self.assertIn(str(folder.resolve()), synced.read_text().splitlines())
