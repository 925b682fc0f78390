"""What a server step for 100 players costs in the Luanti mod, and in that of release 0.1.0. It is
the part `luanti` of ./dev bench."""

import random
import statistics
import sys
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("", "bench")]

import release  # noqa: E402
from games import Luanti  # noqa: E402
from harness import CLIENTS, eventually, isolate_network  # noqa: E402
from luanti_bots import AUX1, FORWARD, Crowd  # noqa: E402
from rig import heading, row, scratch, survivald, verdict  # noqa: E402
from support.programs import SURVIVALD, free_port  # noqa: E402

PLAYERS, WARM_UP_SECONDS, SECONDS, TARGET_US = 100, 15, 30, 210


def count_players(game):
    return game.ask("return #minetest.get_connected_players()")


def gather(game, crowd):
    """The players stand far apart, so that the engine tells none of them of the others."""
    bots = []
    for i in range(PLAYERS):
        bots.append(crowd.add(f"player{i}", game.port))
        bots[-1].position = (300 * i, 0, 0)
        if i % 50 == 49:
            eventually(lambda: count_players(game) == len(bots))
            game.ask(f"for i = {i - 49}, {i} do "
                     "player('player' .. i):set_pos(vector.new(300 * i, 0, 0)) end")
    return bots


def start(stack, program, clients):
    """Gives a game, and its players."""
    port, settings = free_port(), {"dedicated_server_step": 0.09}
    listen = f"server.listen=127.0.0.1:{port}"
    stack.enter_context(survivald("--set", listen, clock="realtime", program=program))
    folder, crowd = stack.enter_context(scratch()), stack.enter_context(Crowd())
    game = Luanti(folder, crowd, port, settings=settings, clients=clients)
    stack.callback(game.crash)
    return game, gather(game.start(), crowd)


def play(crowds, seconds):
    """Each second, every player starts or stops sprinting by a coin's toss, and ten are hurt."""
    chance, start_time = random.Random(seconds), time.monotonic()
    for turn in range(seconds * PLAYERS):
        second, i = divmod(turn, PLAYERS)
        keys = chance.choice([FORWARD, FORWARD | AUX1])
        for bots in crowds:
            bots[i].hold(keys)
            if i % 10 == second % 10:
                bots[i].fall(1)
        time.sleep(max(0, start_time + turn / PLAYERS - time.monotonic()))


def measure(*releases):
    """They play side by side, since the machine's speed wanders. Gives the steps of each."""
    with ExitStack() as stack:
        games, crowds = zip(*(start(stack, *parts) for parts in releases))
        play(crowds, WARM_UP_SECONDS)
        for game in games:
            game.ask("time_steps(thread_cpu_us)")
        play(crowds, SECONDS)
        costs = [game.ask("return step_us") for game in games]
        assert all(game.is_attached() and count_players(game) == PLAYERS for game in games)
        return costs


def report(label, costs, note=""):
    median, slow = statistics.median(costs), statistics.quantiles(costs, n=100)[-1]
    row(label, f"{statistics.mean(costs):.0f} µs", f"median {median:.0f}, p99 {slow:.0f}{note}")


def main():
    isolate_network()
    heading(f"The Luanti mod's share of a 90 ms step, for {PLAYERS} players: the mean CPU time")
    old_build = release.build("src/survivald")
    earlier = old_build / "src" / "survivald", old_build.parent / "src" / "clients"
    try:
        old, new = measure(earlier, (SURVIVALD, CLIENTS))
    except unittest.SkipTest as reason:
        return row("Luanti", "skipped", f"it {reason}")
    share = statistics.mean(new) / statistics.mean(old)
    goal = verdict(share <= 1 / 3, "a third")
    goal += "; " + verdict(statistics.mean(new) <= TARGET_US, f"{TARGET_US} µs")
    report("0.1.0", old)
    report("This release", new, f"; {share:.2f} of 0.1.0's; {goal}")


if __name__ == "__main__":
    main()
