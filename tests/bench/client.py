"""What a frame for 100 players costs a game that uses the native client."""

import statistics
import subprocess

from rig import heading, row, survivald, verdict
from support import BUILD
from support.programs import free_port

PLAYERS, FRAMES, TARGET_US = 100, 240, 30


def report(label, output, has_target):
    """`output` is each frame's cost; then the share answered, and the CPU of its thread."""
    costs, (answered, *thread_us) = ([*map(float, line.split())] for line in output.splitlines())
    median, slow = statistics.median(costs), statistics.quantiles(costs, n=100)[-1]
    notes = [f"mean {statistics.mean(costs):.0f}, p99 {slow:.0f}, {answered:.0%} answered"]
    if has_target:
        notes += [f"its thread {cpu_us:.0f} µs" for cpu_us in thread_us]
        notes += [verdict(median < TARGET_US and answered > 0.9, f"{TARGET_US} µs")]
    row(label, f"{median:.1f} µs", "; ".join(notes))


def measure(label, address, movers, players=PLAYERS):
    command = [BUILD / "tests" / "bench" / "client_frame", address, players, FRAMES, movers]
    output = subprocess.check_output(map(str, command), text=True)
    report(label, output, address != "-" and players == PLAYERS)


def run():
    heading(f"A frame for {PLAYERS} players in the native client, at 60 Hz: the median")
    tcp = f"127.0.0.1:{free_port()}"
    with survivald("--set", f"server.listen={tcp}", clock="realtime") as (daemon, _):
        measure("Unix socket, 10 inputs change", daemon.socket, 10)
        measure("TCP, 10 inputs change", tcp, 10)
        measure("Unix socket, 100 inputs change", daemon.socket, PLAYERS)
    measure("In process, with the simulation, 10 inputs change", "-", 10)
    heading("The same by the number of players, on a Unix socket; a tenth of the inputs change")
    for players in 10, 1_000, 10_000, 100_000:
        with survivald(clock="realtime") as (daemon, _):
            measure(f"{players:,} players", daemon.socket, players // 10, players)
