"""Runs the benchmarks, with the peers side by side. docs/performance.md has the method."""

import argparse
import importlib
import os
import subprocess
import sys
from pathlib import Path

PARTS = ("games", "library", "storage", "memory", "reload")
PARTS += ("rounds", "commands", "service", "client", "history", "wide", "wide_game", "fleet")
# These are programs in tests/engines, since they use its games, and may need a network namespace.
ENGINE_PARTS = ("csharp", "luanti", "godot")
PARTS += ENGINE_PARTS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="build", help="the build folder")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(PARTS)}")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()}")
    os.environ["SURVIVALD_BUILD"] = str(Path(options.build).resolve())
    sys.path.insert(1, str(Path(__file__).resolve().parents[1]))
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[:1]
    print(f"{os.cpu_count()} cores{''.join(cpu).expandtabs(0)}", flush=True)
    for part in options.parts or PARTS:
        if part in ENGINE_PARTS:
            script = Path(__file__).resolve().parents[1] / "engines" / f"bench_{part}.py"
            subprocess.run([sys.executable, "-B", script], check=True)
        else:
            importlib.import_module(part).run()


if __name__ == "__main__":
    main()
