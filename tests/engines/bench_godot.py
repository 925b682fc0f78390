"""What a frame for 100 actors costs in the Godot client, and in that of release 0.1.0. It is the
part `godot` of ./dev bench."""

import statistics
import sys
import unittest
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("", "bench")]

import release  # noqa: E402
from games import Godot  # noqa: E402
from harness import CLIENTS, eventually  # noqa: E402
from rig import heading, row, scratch, spent, survivald, verdict  # noqa: E402
from support.programs import SURVIVALD, free_port  # noqa: E402

ACTORS, TURNS, FRAMES, TARGET_US = 100, 3, 120, 210


def start(stack, program, clients):
    port = free_port()
    listen = f"server.listen=127.0.0.1:{port}"
    stack.enter_context(survivald("--set", listen, clock="realtime", program=program))
    game = Godot(stack.enter_context(scratch()), port, clients=clients)
    stack.callback(game.crash)
    game.launch_script("crowd.gd")
    game.call("gather", ACTORS)
    eventually(lambda: game.value(f"player{ACTORS - 1}", "life"))
    game.call("time_frames", "play_asking_for_all", FRAMES)
    return game


def measure(plays):
    """The games take turns. Gives each one's frames, and its process's CPU seconds."""
    costs, cpu = defaultdict(list), defaultdict(float)
    for _ in range(TURNS):
        for label, (game, play) in plays.items():
            cpu[label] -= spent(game)[0]
            costs[label] += game.call("time_frames", play, FRAMES)
            cpu[label] += spent(game)[0]
            assert game.is_attached() and not game.signals("failed")
    return costs, cpu


def main():
    heading(f"A frame for {ACTORS} actors in Godot, at 60 Hz: the mean")
    old_build = release.build("src/survivald")
    with ExitStack() as stack:
        try:
            old = start(stack, old_build / "src/survivald", old_build.parent / "src/clients")
        except unittest.SkipTest as reason:
            return row("Godot", "skipped", f"it {reason}")
        new = start(stack, SURVIVALD, CLIENTS)
        costs, cpu = measure({
            "0.1.0, asking for all": (old, "play_asking_for_all"),
            "This release, asking for all": (new, "play_asking_for_all"),
            "This release, by changes": (new, "play_by_changes"),
        })
    old_mean = statistics.mean(costs["0.1.0, asking for all"])
    for label, frames in costs.items():
        mean, slow = statistics.mean(frames), statistics.quantiles(frames, n=100)[-1]
        notes = [f"median {statistics.median(frames):.0f}, p99 {slow:.0f}"]
        notes += [f"CPU of all threads {cpu[label] * 1e6 / len(frames):.0f}"]
        if not label.startswith("0.1.0"):
            goal = verdict(mean <= TARGET_US, f"{TARGET_US} µs")
            notes += [f"{mean / old_mean:.2f} of 0.1.0's", goal]
        row(label, f"{mean:.0f} µs", "; ".join(notes))


if __name__ == "__main__":
    main()
