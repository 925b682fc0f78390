"""What the tests of both engines share."""

import json
import os
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

from support.programs import SOURCE, wait_until

HERE = Path(__file__).resolve().parent
CLIENTS = SOURCE / "src" / "clients"
PATIENCE = int(os.environ.get("SURVIVALD_PATIENCE", 90))


def require(is_there, what):
    """Skips a test that needs something missing, or fails it where nothing may be missing."""
    if not is_there:
        strict = os.environ.get("SURVIVALD_REQUIRE_ENGINES")
        raise (AssertionError if strict else unittest.SkipTest)(f"needs {what}")


def program(name):
    # Luanti's programs come before Debian's wrappers for them.
    folders = ["/usr/lib/minetest", "/usr/libexec/luanti"]
    folders += [os.environ["PATH"], "/usr/games", "/usr/sbin"]
    path = shutil.which(name, path=os.pathsep.join(folders))
    require(path, name)
    return path


def isolate_network():
    """Starts this program again with only loopback, where that is allowed."""
    unshare = ["unshare", "--net", "--map-root-user"]
    if not is_isolated() and subprocess.run([*unshare, "true"]).returncode == 0:
        os.environ["SURVIVALD_ISOLATED"] = "1"
        script = 'PATH=$PATH:/usr/sbin ip link set lo up; exec "$@"'
        os.execvp("unshare", [*unshare, "sh", "-c", script, "sh", *sys.orig_argv])


def is_isolated():
    return "SURVIVALD_ISOLATED" in os.environ


def eventually(condition):
    return wait_until(condition, PATIENCE, interval=0.02)


class Game:
    """A game's process, with a probe in it that answers questions through files in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.log_path = folder / "output.log"
        self.process = None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def launch(self, command, **environment):
        with open(self.log_path, "ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, "HOME": str(self.folder), "LC_ALL": "C.UTF-8", **environment},
            )

    def has_answered(self):
        if self.process.poll() is not None or "SCRIPT ERROR" in self.log:
            raise ChildProcessError(f"the game has failed:\n{self.log}")
        return (self.folder / "answer").exists()

    def tell(self, question):
        (self.folder / "answer").unlink(missing_ok=True)
        (self.folder / "question.new").write_text(question)
        (self.folder / "question.new").rename(self.folder / "question")

    def ask(self, question):
        self.tell(question)
        wait_until(self.has_answered, PATIENCE)
        return json.loads((self.folder / "answer").read_text()).get("value")

    def crash(self):
        if self.process is not None:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()


class WordGame(Game):
    """One whose probe takes a verb and its words, each ended by NUL. It has most of the methods
    that failures.py needs."""

    def use_password(self, password):
        self.password = password

    def call(self, *words):
        return self.ask("".join(f"{word}\0" for word in words))

    def shut_down(self):
        self.tell("quit\0")
        return self.process.wait(PATIENCE)

    def join(self, name):
        self.call("join", name)

    def leave(self, name):
        self.call("leave", name)

    def sprint(self, name):
        self.call("input", name, "sprinting", 1)

    def value(self, name, field):
        return self.call("value", name, field)

    def hit(self, name):
        self.call("hit", name)

    def hit_each_frame(self, name, count):
        self.call("hit_each_frame", name, count)

    def hits_left(self):
        return self.call("hits_left")

    def change_often(self, words, count):
        return self.call("change_often", count, *words)


class SocketThread(threading.Thread):
    """Serves the sockets in its selector while it is entered, and then closes them."""

    def __init__(self):
        super().__init__(daemon=True)
        self.selector = selectors.EpollSelector()
        self.is_closed = False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.is_closed = True
        self.join()
        for key in list(self.selector.get_map().values()):
            key.fileobj.close()
        self.selector.close()


class Relay(SocketThread):
    """A port in front of the daemon's, which can lose replies as a crash does, or split them."""

    def __init__(self, daemon_port):
        super().__init__()
        self.daemon_port = daemon_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.selector.register(self.listener, selectors.EVENT_READ)
        self.loses_replies_to = None  # bytes in a request
        self.has_lost_reply = threading.Event()
        self.chunk_size = 65536
        self.is_losing = False

    def accept(self):
        game = self.listener.accept()[0]
        game.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.is_losing = False
        try:
            daemon = socket.create_connection(("127.0.0.1", self.daemon_port))
        except OSError:
            game.close()
            return
        self.selector.register(game, selectors.EVENT_READ, (daemon, False))
        self.selector.register(daemon, selectors.EVENT_READ, (game, True))

    def forward(self, source, target, is_reply):
        data = source.recv(self.chunk_size if is_reply else 65536)
        if not data:
            raise ConnectionResetError
        if not is_reply and self.loses_replies_to and self.loses_replies_to in data:
            self.is_losing = True
        if is_reply and self.is_losing:
            self.has_lost_reply.set()
        else:
            target.sendall(data)
        if is_reply and len(data) == self.chunk_size:
            time.sleep(0.002)

    def run(self):
        while not self.is_closed:
            for key, _ in self.selector.select(0.05)[:1]:
                try:
                    self.forward(key.fileobj, *key.data) if key.data else self.accept()
                except OSError:
                    for end in (key.fileobj, key.data[0]):
                        self.selector.unregister(end)
                        end.close()
