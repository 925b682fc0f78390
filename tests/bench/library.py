"""The library: the example games against EnTT, each feature against 0.1.0, and each by size."""

import random

from peers import OURS, flat_rules, hard_coded, play, released, released_preset, require_agreement
from rig import scratch, table
from support import SOURCE
from wide import EXTRAS, SIZES, figure

ACTORS = 100_000
EXAMPLES = SOURCE / "config/examples"
BUFFS = "".join(f"[effect.buff{i}]\nperiod = {1 + i % 5}s\ndo = food += 0.01\n" for i in range(100))
BONUSES = "".join(
    f"[effect.buff{i}]\nperiod = 1s\ndo = food += 0.01\nmodify = food.max += {1 + i}\n"
    for i in range(100)
)


def many_rules(count):
    chance = random.Random(count)
    stats = ("health", "food", "stamina", "temperature")
    lines = ["[stat.score]"]
    for index in range(count):
        first, second = chance.sample(stats, 2)
        lines += [
            f"[rule.r{index}]\non = {stats[index % 4]}",
            f"do = if {first} > {chance.randrange(80, 99)} and not hungry: score += {second} / 9",
            f"do = else if {second} < {chance.randrange(30, 95)}: score -= 1, stamina += 0.001",
        ]
    return "\n".join(lines)


# Each is a feature of wide.c, and what it needs beside 0.1.0's preset.
FEATURES = {
    "A game second": ("second", EXTRAS),
    "A game second, all poisoned at once": ("poisoned-together", EXTRAS),
    "A game second, all poisoned at 1,000 phases": ("poisoned-apart", EXTRAS),
    "A game second, two of 100 effects each": ("buffed", BUFFS),
    "A game second, 100 rules": ("second", many_rules(100)),
    "A game second, 99% parked": ("parked", EXTRAS),
    "A game second, a hook on each actor": ("hooked", EXTRAS),
    "Add to a random actor": ("add", EXTRAS),
    "An action on a random actor": ("act", EXTRAS),
    "Explain": ("explain", EXTRAS),
    "Destroy and spawn, 1,000 archetypes": ("churn", EXTRAS),
    "Quit and spawn again, with two effects": ("buffed-relog", BUFFS),
    "An event for every actor, drained": ("storm", EXTRAS),
    "Travel and spawn again": ("travel", EXTRAS),
    "Save and load": ("save", EXTRAS),
    "Export and import": ("export", EXTRAS),
    "Hash": ("hash", EXTRAS),
}


def by_size(feature, rules):
    return {size: play(OURS / "wide", feature, size, rules)[0] for size in SIZES}


def example_games(rules):
    for name in "valheim", "dayz":
        rules.write_text(flat_rules(EXAMPLES / f"{name}.ini"))
        peer = hard_coded(f"entt_{name}")
        ours, results = play(OURS / "examples", name, ACTORS, rules)
        if peer:
            theirs, their_results = play(peer, ACTORS)
            require_agreement(peer.name, results, their_results)
        beside = (figure(theirs), f"{theirs / ours:.2f}") if peer else ("", "")
        yield f"`{name}.ini`", figure(ours), *beside


def many_at_once(rules):
    rules.write_text("")
    first, others = play(OURS / "many", 1_000_000, rules)
    for label, each, many in ("Read", first, others[0]), ("Hit", *others[1:]):
        yield label, figure(each), figure(many), f"{each / many:.1f}"


def features(rules):
    for label, (feature, text) in FEATURES.items():
        rules.write_text(released_preset() + text)
        ours = by_size(feature, rules)
        theirs, _ = play(released("wide"), feature, ACTORS, rules)
        yield label, *map(figure, ours.values()), figure(theirs), f"{theirs / ours[ACTORS]:.2f}"
    rules.write_text(released_preset() + BONUSES)  # 0.1.0 has no modifiers
    label = "A game second, two of 100 effects that hit and modify one bound"
    yield label, *map(figure, by_size("buffed", rules).values()), "", ""


def rule_sets(rules):
    for file in SOURCE / "config/default.ini", *sorted(EXAMPLES.glob("*.ini")):
        rules.write_text(flat_rules(file) if file.parent == EXAMPLES else "")
        yield f"`{file.name}`", *map(figure, by_size("second", rules).values())


def run():
    sizes = [f"{size:,}" for size in SIZES]
    with scratch() as folder:
        rules = folder / "rules.ini"
        table(("A game second, ns per actor", *sizes), rule_sets(rules))
        title = f"A second in mid-game, ns for each of {ACTORS:,} actors"
        table((title, "libsurvival", "EnTT", "EnTT to ours"), example_games(rules))
        print("Target: 2.")
        title = "1,000 random actors of a million, ns each"
        table((title, "Single calls", "One call", "Times as fast"), many_at_once(rules))
        print("Target: 3.")
        table(("ns per actor", *sizes, f"0.1.0 at {ACTORS:,}", "0.1.0 to ours"), features(rules))
        print("Targets: 3 for 1,000 phases; 1 for the others.")
