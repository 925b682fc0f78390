"""What a frame for 100 players costs a game in C#. It is the part `csharp` of ./dev bench."""

import sys
import unittest
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("", "bench")]

from client import FRAMES, report  # noqa: E402
from csharp import Dotnet, Mono  # noqa: E402
from rig import heading, row, scratch, survivald  # noqa: E402
from support.programs import free_port  # noqa: E402


def measure(name, runtime):
    tcp = f"127.0.0.1:{free_port()}"
    with survivald("--set", f"server.listen={tcp}", clock="realtime") as (daemon, _):
        ways = {"Unix socket": [daemon.socket], "TCP": [tcp], "in process, with the simulation": []}
        for way, address in ways.items():
            report(f"{name}, {way}", runtime.run("Crowd", "Time", FRAMES, *address), bool(address))


def main():
    heading("A frame for 100 players in C#, at 60 Hz: the median")
    for name, kind in (".NET", Dotnet), ("Mono", Mono):
        with scratch() as folder:
            try:
                measure(name, kind().build(folder))
            except unittest.SkipTest as reason:
                row(name, "skipped", f"it {reason}")


if __name__ == "__main__":
    main()
