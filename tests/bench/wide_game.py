"""The features of a whole game and of its operators, on dayz.ini, from 10 to 1,000,000 actors."""

import random
import shutil
import subprocess
import time

from rig import HERE, actor_id, scratch, survivald
from support import SURVIVALCTL
from wide import SIZES, print_by_size, round_trip, timed

EXAMPLES = HERE.parents[1] / "config/examples"
PICKS = 20_000


class Game:
    """Each method gives seconds for one command, or for one actor of the world."""

    def __init__(self, daemon, client, rules, size):
        self.daemon, self.client, self.rules, self.size = daemon, client, rules, size
        self.ids = [actor_id(index) for index in range(size)]
        self.chance = random.Random(size)
        self.picks = self.chance.choices(self.ids, k=PICKS)

    def settle_history(self):
        self.client.call("HISTORY.ENTRIES", "COUNT", 1)

    def each(self, commands):
        """What the history has to write for them counts too."""
        seconds = round_trip(self.client, commands, 1000) + timed(self.settle_history)
        return seconds / len(commands)

    def whole(self, *words):
        return timed(lambda: self.client.call(*words)) / self.size

    def ctl(self, *words):
        command = [SURVIVALCTL, *map(str, words)]
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))

    def ask(self, *words):
        return self.ctl("--socket", self.daemon.socket, "--timeout", 0, *words)


def play(game):
    ids, picks = game.ids, game.picks
    places = [line.split(",")[0] for line in (EXAMPLES / "dayz-places.csv").open()][1:]

    def place():
        return game.chance.choice(places)

    game.each([("ACTOR.SPAWN", id) for id in ids])
    cuts = [("EFFECT.APPLY", id, "cut", "WITH", place(), "BY", ids[1]) for id in ids[::3]]
    yield "`EFFECT.APPLY WITH BY`, each", game.each(cuts)
    hits = [("ACTOR.DO", id, "hit", place(), 0.0001, 0, "BY", ids[1]) for id in picks]
    yield "`ACTOR.DO` with a row and `BY`, each", game.each(hits)
    for read in "ACTOR.EFFECTS", "ACTOR.EXPLAIN", "ACTOR.EXPORT":
        yield f"`{read}`, each", game.each([(read, id) for id in picks])
    yield "A game second, in `WORLD.SKIP 10s`", game.whole("WORLD.SKIP", "10s") / 10
    game.client.call("GAME.WATCH", "health,blood,speed,states,effects_ms", "MATCH", "*00")
    game.client.call("GAME.SYNC")
    yield "`GAME.SYNC`, watching a hundredth", game.each([("GAME.SYNC",)] * 100) / game.size
    yield "`ACTOR.KILL`, each", game.each([("ACTOR.KILL", id, "BY", ids[1]) for id in ids[2::4]])


def look_after(game):
    picks = game.picks
    yield "`ACTOR.MEND`, each", game.each([("ACTOR.MEND", id, "germs", 1) for id in picks])
    exported = game.client.call("ACTOR.EXPORT", game.ids[0])
    yield "`ACTOR.RESTORE`, each", game.each([("ACTOR.RESTORE", id, exported) for id in picks])
    stories = [("ACTOR.HISTORY", id, "COUNT", 10) for id in picks[:200]]
    yield "`ACTOR.HISTORY`, each", game.each(stories)
    yield "`survivalctl history ID`, each", game.ask("history", game.ids[2], "--type", "died")
    yield "`HISTORY.DEATHS`", game.whole("HISTORY.DEATHS")
    search = ("COUNT", 1_000_000, "WHERE", "cut and blood < 100")
    yield "`ACTOR.SCAN WHERE`", game.whole("ACTOR.SCAN", 0, *search)
    game.each([("ACTOR.END", id, "quit") for id in game.ids[::2]])
    time.sleep(2)
    prune = ("prune", "--yes", "--unseen", "1s", "--match", "*0")
    yield "`survivalctl prune`, of a tenth", game.ask(*prune) / game.size


def change_rules(game):
    rules, backup = game.rules, game.rules.with_name("backup.db")
    text = rules.read_text()
    rules.write_text(text.replace("max = 500\n", "max = 600\n"))
    yield "`survivalctl check --socket`", game.ask("check", rules) / game.size
    game.ask("backup", backup)
    yield "`survivalctl check --store`", game.ctl("check", rules, "--store", backup) / game.size
    rules.write_text(text.replace(" = 5000", " = 4900"))
    yield "`RELOAD FORCE`, with its backup", game.whole("RELOAD", "FORCE")


def features(size):
    with scratch() as folder:
        shutil.copy(EXAMPLES / "dayz-places.csv", folder)
        rules = folder / "dayz.ini"
        shutil.copy(EXAMPLES / rules.name, rules)
        with survivald(rules) as (daemon, client):
            game = Game(daemon, client, rules, size)
            return {**dict(play(game)), **dict(look_after(game)), **dict(change_rules(game))}


def run():
    print_by_size("`dayz.ini`, synced", [features(size) for size in SIZES])
