"""How quickly the history is read, and whether it keeps to its cap."""

import os
import random
import statistics
import time

from games import play
from rig import actor_id, heading, metric, row, run_all, survivald, verdict
from support import pack

PLAYERS = 100
ENTRIES, ACTORS_IN_HISTORY, DEATHS = 10_000_000, 10_000, 100_000


def fill(daemon, client):
    """A hundred times the same hits and deaths, with each actor's scattered among the others'."""
    chance = random.Random(1)
    ids = [actor_id(index) for index in range(ACTORS_IN_HISTORY)]
    run_all(client, (("ACTOR.SPAWN", id) for id in ids))
    commands = []
    for number in range(ENTRIES // 100):
        blame = ("CAUSE", f"cause{number // 100 % 20}", "BY", chance.choice(ids))
        id = chance.choice(ids)
        if number % (ENTRIES // DEATHS) == 0:
            commands += [("ACTOR.KILL", id, *blame), ("ACTOR.RESPAWN", id)]
        else:
            commands.append(("ACTOR.ADD", id, "health", -0.01, *blame))
    # The read waits for the history, so that nothing is dropped.
    frames = [
        [*commands[first : first + 10_000], ("HISTORY.ENTRIES", "COUNT", 1)]
        for first in range(0, len(commands), 10_000)
    ]
    for _ in range(10):
        play(0, (daemon.socket, frames * 10))
    assert not any(metric(client, "history_dropped_total").values())


def milliseconds(client, *words):
    """Until the reply's last byte has come, without the time that Python takes to parse it."""
    start = time.perf_counter()
    client.socket.sendall(pack(*words) + pack("ECHO", "the end"))
    reply = b""
    while not reply.endswith(b"the end\r\n"):
        reply += client.socket.recv(1 << 20)
    assert len(reply) > 1000, reply
    return (time.perf_counter() - start) * 1e3


def reads():
    heading(f"Reading a history of {ENTRIES:,} entries, of {ACTORS_IN_HISTORY:,} actors")
    with survivald("--set", "history.max_size=4GB") as (daemon, client):
        fill(daemon, client)
        daemon.stop()
        with open(f"{daemon.store}-history", "rb") as file:  # into the system's cache
            while file.read(1 << 20):
                pass
        with daemon.start().connect(timeout=600) as client:
            actors = random.Random(1).sample(range(1, ACTORS_IN_HISTORY), 200)
            times = sorted(milliseconds(client, "ACTOR.HISTORY", actor_id(i)) for i in actors)
            row("one actor's 1,000 entries, median", f"{statistics.median(times):.1f} ms")
            row("99th percentile", f"{times[197]:.1f} ms", verdict(times[197] < 20, "20 ms"))
            summary = statistics.median(milliseconds(client, "HISTORY.DEATHS") for _ in range(5))
            row(f"HISTORY.DEATHS over {DEATHS:,} deaths", f"{summary:.0f} ms")
            row("the file", f"{os.path.getsize(f'{daemon.store}-history') / 2**20:.0f} MB")
            start = time.perf_counter()
            client.call("ACTOR.ERASE", actor_id(actors[0]))
            row("erasing one actor", f"{time.perf_counter() - start:.1f} s")


def cap():
    megabytes, hits = 16, 1_000_000
    heading(f"{hits:,} hits into a history with max_size = {megabytes}MB")
    with survivald("--set", f"history.max_size={megabytes}MB") as (daemon, client):
        run_all(client, (("ACTOR.SPAWN", actor_id(index)) for index in range(PLAYERS)))
        largest = 0
        for _ in range(hits // 5000):
            amounts = ((actor_id(i % PLAYERS), (-1, 1)[i // PLAYERS % 2]) for i in range(5000))
            run_all(client, (("ACTOR.ADD", id, "health", amount) for id, amount in amounts))
            client.call("HISTORY.ENTRIES", "COUNT", 1)
            files = daemon.store.parent.glob("*-history*")
            largest = max(largest, sum(path.stat().st_size for path in files) / 2**20)
        row("its files at their largest", f"{largest:.1f} MB", verdict(largest <= megabytes, "16"))


def search():
    count = 1_000_000
    heading(f"ACTOR.SCAN over {count:,} actors")
    with survivald("--set", "storage.path=none") as (_, client):
        run_all(client, (("ACTOR.SPAWN", actor_id(index)) for index in range(count)))
        run_all(client, (("ACTOR.END", actor_id(index), "quit") for index in range(0, count, 2)))
        for words in (("WHERE", "health < 20 and not downed or speed > 1"), ("UNSEEN", "90d")):
            start, cursor = time.perf_counter(), None
            while cursor != "0":
                cursor, _ = client.call("ACTOR.SCAN", cursor or 0, "COUNT", 100_000, *words)
            row(" ".join(words), f"{(time.perf_counter() - start) * 1e3:.0f} ms")


def run():
    reads()
    cap()
    search()
