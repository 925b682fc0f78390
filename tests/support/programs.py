"""Where the built programs are, and a daemon under a test's control."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

from .resp import Connection

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SURVIVALD_BUILD", SOURCE / "build")).resolve()
SURVIVALD = BUILD / "src" / "survivald"
SURVIVALCTL = BUILD / "src" / "survivalctl"


def wait_until(condition, timeout=20, interval=0.005):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout} s")
        time.sleep(interval)
    return value


def is_listening(path):
    try:
        Connection(path).close()
    except (FileNotFoundError, ConnectionRefusedError):
        return False
    return True


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def on_test_disk(**variables):
    """The environment for tests/store/slow_disk.c, which says what the variables do."""
    return {
        "LD_PRELOAD": str(BUILD / "tests" / "store" / "slow_disk.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        **{name: str(value) for name, value in variables.items()},
    }


class Daemon:
    """A survivald whose default socket and store are in `folder`."""

    def __init__(self, folder, *arguments, name="default", environment=None, before_exec=None):
        self.folder = Path(folder)
        self.arguments = [str(argument) for argument in arguments]
        self.socket = self.folder / f"{name}.sock"
        self.store = self.folder / f"{name}.db"
        self.log_path = self.folder / f"{name}.log"
        self.environment = {
            **os.environ,
            "RUNTIME_DIRECTORY": str(folder),
            "STATE_DIRECTORY": str(folder),
            **(environment or {}),
        }
        self.before_exec = before_exec
        self.program = SURVIVALD
        self.process = None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def launch(self):
        with open(self.log_path, "ab") as log:
            self.process = subprocess.Popen(
                [self.program, *self.arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.environment,
                preexec_fn=self.before_exec,
            )

    def is_ready(self):
        if self.process.poll() is not None:
            raise ChildProcessError(f"exit status {self.process.returncode}:\n{self.log}")
        return is_listening(self.socket)

    def start(self):
        self.launch()
        wait_until(self.is_ready, timeout=60, interval=0.001)
        return self

    def connect(self, timeout=30):
        return Connection(self.socket, timeout)

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def crash(self):
        self.stop(signal.SIGKILL)

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def memory_kb(self, field="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0])

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.crash()
