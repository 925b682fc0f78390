"""Each feature through the socket and the CLI, from 10 to 1,000,000 actors."""

import random
import subprocess
import time

from rig import actor_id, run_all, scratch, survivald, table
from support import SURVIVALCTL, ReplyError, pack

SIZES = (10, 1_000, 100_000, 1_000_000)
HUD = "health,food,stamina,temperature,states"

# What the features need besides the default preset.
EXTRAS = """
[limits]
events = 1000000
[global.night]
[state.afraid]
enter = night
[effect.venom]
period = 1s
do = health -= 0.001
""" + "".join(f"[archetype.kind{i}]\nfood = {50 + i % 50}\n" for i in range(1000))


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def round_trip(client, commands, count):
    """Seconds, with the client's own encoding and parsing left out: it only looks for the end."""
    batches = [
        b"".join(pack(*words) for words in commands[start : start + count]) + pack("ECHO", "end")
        for start in range(0, len(commands), count)
    ]

    def send_all():
        for batch in batches:
            client.socket.sendall(batch)
            tail = b""
            while not tail.endswith(b"$3\r\nend\r\n"):
                data = client.socket.recv(1 << 20)
                if not data or (not tail and data.startswith(b"-")):
                    raise ReplyError(data[:200])
                tail = tail[-16:] + data[-16:]

    return timed(send_all)


def socket_features(size, rules):
    """Each feature's seconds per actor."""
    ids = [actor_id(index) for index in range(size)]
    picks = random.Random(size).choices(ids, k=100_000)
    frames = [picks[start : start + 100] for start in range(0, len(picks), 100)]
    with survivald(rules) as (daemon, client):

        def each(commands, count=1000):
            return round_trip(client, commands, count) / len(picks)

        def whole(*words):
            return round_trip(client, [words], 1) / size

        yield "spawn", round_trip(client, [("ACTOR.SPAWN", id) for id in ids], 1000) / size
        yield "ACTOR.SET, pipeline 1,000", each([("ACTOR.SET", id, "ambient", 3) for id in picks])
        numbered = [("ONCE", "g", n, "ACTOR.DO", id, "eat", 1) for n, id in enumerate(picks, 1)]
        yield "ONCE ACTOR.DO, pipeline 1,000", each(numbered)
        yield "ACTOR.GET, pipeline 1,000", each([("ACTOR.GET", id) for id in picks])
        yield "ACTOR.MGET, frames of 100", each([("ACTOR.MGET", HUD, *f) for f in frames], 1)
        yield "GAME.FRAME, frames of 100", each([("GAME.FRAME", "$", HUD, *f) for f in frames], 1)
        inputs = [("ACTOR.MSET", "ambient", *(w for id in f for w in (id, 9))) for f in frames]
        yield "ACTOR.MSET, frames of 100", each(inputs, 1)
        client.call("GAME.WATCH", HUD, "MATCH", "*0")
        yield "GAME.SYNC, the first, watching a tenth", whole("GAME.SYNC")
        yield "GAME.SYNC, with nothing new", whole("GAME.SYNC")
        hits = [("ACTOR.ADD", id, "health", -0.0001) for id in picks]
        yield "hits, until the history has them", each([*hits, ("HISTORY.ENTRIES", "COUNT", 1)])
        yield "a game second, in a minute's advance", whole("WORLD.ADVANCE", "1m") / 60
        yield "an event for every actor", whole("WORLD.SET", "night", 1)
        reads = min(size, 100_000)
        after = int(client.map("STATUS")["last_event"].split("-")[0]) - reads
        yield "XREAD, per event", whole("XREAD", "STREAMS", "events", after) * size / reads
        rules.write_text(f"{EXTRAS}[stat.luck]\nstart = 1\n")
        yield "reload with a new stat", whole("RELOAD")
        yield "erasing one actor", whole("ACTOR.ERASE", ids[-1])
        daemon.crash()
        yield "recovery after a crash", timed(daemon.start) / size
        with daemon.connect(timeout=600) as client:
            yield "travel", whole("WORLD.LOAD", "cave")
            run_all(client, (("ACTOR.SPAWN", id) for id in ids[:10]))
        yield from cli_features(daemon, size, rules)


def cli_features(daemon, size, rules):
    def ctl(*words):
        command = [SURVIVALCTL, *map(str, words)]
        return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)) / size

    yield "survivalctl status", ctl("--socket", daemon.socket, "status")
    yield "survivalctl backup", ctl("--socket", daemon.socket, "backup", rules.with_name(f"{size}"))
    yield "survivalctl dump", ctl("dump", rules.with_name(f"{size}"))
    script = rules.with_name("crowd.scenario")
    script.write_text(f"repeat {size} ACTOR.SPAWN a{{n}}\nWORLD.ADVANCE 1m\n")
    yield "survivalctl simulate: spawn, and a minute", ctl("simulate", rules, script)


def figure(number):
    return f"{number:,.{0 if number >= 100 else 1 if number >= 1 else 2}f}"


def print_by_size(title, columns):
    rows = ((label, *(figure(each[label] * 1e9) for each in columns)) for label in columns[0])
    table((title, *(f"{size:,}" for size in SIZES)), rows)


def run():
    columns = []
    with scratch() as folder:
        for size in SIZES:
            (folder / "rules.ini").write_text(EXTRAS)
            columns.append(dict(socket_features(size, folder / "rules.ini")))
    print_by_size("The socket and the CLI, synced", columns)
