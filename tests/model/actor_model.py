"""An actor's life: pulses, settling, reactions, timers and the lifecycle."""

from arithmetic import LIMIT, NEVER, ONE, add, first_dice, multiply, seen, to_ms
from statement_model import Blame, Pending, Statements

REACTION_ROUNDS = 16


class OneOf:
    """Stands for a value where the contract leaves a choice. With no choices, any will do."""

    def __init__(self, *choices):
        self.choices = choices

    def __eq__(self, other):
        if isinstance(other, OneOf):
            return self.choices == other.choices
        return not self.choices or other in self.choices

    def __repr__(self):
        return f"OneOf{self.choices}"


class Actor(Statements):
    def __init__(self, world, id, archetype):
        super().__init__(world, id, archetype)
        self.phase, self.parked_at_ms = "playing", None
        self.downed_ms, self.downed_by = NEVER, None
        self.add_what_is_missing()

    def add_what_is_missing(self):
        """Dice and the time away start when some rules first need them."""
        if self.dice is None and self.rules.rolls_dice:
            self.dice = first_dice(self.world.seed, self.id, self.world.time_ms)
        if self.phase == "parked" and self.parked_at_ms is None and self.rules.counts_time_away:
            self.parked_at_ms = self.world.time_ms
        for name in self.rules.stored:
            self.values.setdefault(name, self.start_value(name))

    def takes_part(self, keys):
        """In a pulse, a tick or a hit."""
        return self.life == "alive" or (self.life == "downed" and keys.get("while_downed"))

    def rules_on(self, trigger):
        return {name: keys for name, keys in self.rules.rules.items() if keys["on"] == trigger}

    def run_rule(self, name, scope=(), by=""):
        keys = self.rules.rules[name]
        self.doer = Blame(name, by)
        if self.is_true(keys.get("when", ONE), scope):
            self.run_lines(keys["do"], scope)

    def run_stage(self, trigger, scope=()):
        for name in self.rules_on(trigger):
            self.run_rule(name, scope)
        if self.rules_on(trigger) or trigger != "end_play":
            self.settle(Blame(OneOf("bounds", *self.rules_on(trigger))))

    def fire(self, trigger):
        scope = {"dt": self.world.interval_ms(trigger) * 1000.0, "firing": trigger}
        stats = [s for s, keys in self.rules.stored.items() if self.takes_part(keys)]
        stats = [stat for stat in stats if self.rules.pulse_of(stat) == trigger]
        for stat in stats:
            amount, parts = self.pulse_amount(stat, scope)
            cause = min(parts, key=lambda part: seen(parts[part]))
            is_own = stat == self.rules.life.get("stat") and seen(parts[cause]) < 0
            self.write(stat, add(self.read(stat), amount), Blame(cause if is_own else stat))
        names = [name for name, keys in self.rules_on(trigger).items() if self.takes_part(keys)]
        for name in names:
            self.run_rule(name, scope)
        self.settle(Blame(OneOf("bounds", *stats, *names)))

    def pulse_amount(self, stat, scope):
        """The amount, and its parts by cause. A multiply's part is the difference that it makes."""
        own = self.evaluate(self.rules.stored[stat].get("per_pulse", 0.0), scope)
        parts, added = {stat: self.scaled(stat, own)}, 0.0
        for name, keys in self.rules.cross_affects.items() if self.world.mode == "internal" else ():
            if keys["stat"] == stat and self.is_true(keys.get("when", ONE), scope):
                before = self.scaled(stat, own)
                if "multiply" in keys:
                    own = multiply(own, self.evaluate(keys["multiply"], scope))
                addend = self.scaled(stat, self.evaluate(keys.get("add", 0.0), scope))
                parts[name] = self.scaled(stat, own) - before + addend
                added = add(added, addend)
        return add(self.scaled(stat, own), added), parts

    def settle(self, doer):
        """`doer` is the step that came before, which answers for what no statement did."""
        for rounds_left in range(REACTION_ROUNDS, -1, -1):
            self.doer = doer
            self.settle_once()
            reactions, self.pending = self.pending.reactions, Pending()
            if not (reactions and rounds_left):
                return
            for reaction in reactions:
                self.run_reaction(*reaction)
            causes, bys = zip(*((reaction[0], reaction[3]) for reaction in reactions))
            doer = Blame(OneOf("bounds", *causes), doer.by)

    def run_reaction(self, section, lines, scope, by):
        if section not in self.rules.rules:
            self.doer = Blame(section, by)
            if self.life != "dead":
                self.run_lines(lines, scope)
        elif self.life != "dead" or self.rules.rules[section]["on"] == "died":
            self.run_rule(section, scope, by)

    def settle_once(self):
        if not self.pending.killed or self.life == "dead":
            self.settle_stats_and_states()
        before, step = self.life, self.doer
        if before == "alive" and self.is_spent() and not self.pending.killed:
            blame = self.pending.blame or self.blame_for_bounds()
            for name in self.rules_on("dying"):
                self.run_rule(name, by=blame.by)
            self.doer = step
            if self.rules_on("dying") and not self.pending.killed:
                self.settle_stats_and_states()
            if self.is_spent() and not self.pending.killed:
                self.go_down(self.pending.blame or blame)
        if self.pending.killed and before != "dead":
            self.write(self.rules.life["stat"], -LIMIT)
            self.settle_stats_and_states()
            self.die(self.pending.killed)
        elif before == "downed" and not self.is_spent():
            self.change_life("alive", "revived")
        if self.life != before:
            self.settle_stats_and_states()

    def blame_for_bounds(self):
        if self.rules.follows_time(self.rules.life["stat"]):
            return Blame(
                OneOf("bounds", self.doer.cause), OneOf("", self.doer.by) if self.doer.by else ""
            )
        return self.doer

    def settle_stats_and_states(self):
        before = set(self.states)
        for name in self.rules.order:
            if name in self.rules.stored:
                self.values[name] = self.clamped(name)
            elif keys := self.rules.states.get(name):
                if self.is_true(keys["enter"]):
                    self.states.add(name)
                elif self.is_true(keys.get("leave", ONE)):
                    self.states.discard(name)
        for name, keys in self.rules.states.items():
            if (name in before) != (name in self.states):
                self.emit("state_left" if name in before else "state_entered", state=name)
                self.react(name, keys.get("on_leave" if name in before else "on_enter"))

    def change_life(self, life, event, blame=None):
        self.life, self.downed_ms = life, NEVER
        self.emit(event, **(vars(blame) if blame else {}))
        for name, keys in self.rules_on(event).items():
            self.react(name, keys["do"], source=blame and blame.by)

    def go_down(self, blame):
        if wait_ms := to_ms(self.evaluate(self.rules.life.get("downed_time", 0.0))):
            self.change_life("downed", "downed", blame)
            self.downed_ms, self.downed_by = wait_ms, blame
        else:
            self.die(blame)

    def die(self, blame):
        self.change_life("dead", "died", blame)
        self.end_effects_with_life()

    def end_effects_with_life(self):
        for name, keys in self.rules.effects.items():
            for instance in () if keys.get("survives_death") else self.instances(name):
                self.end(name, instance, "death")
        self.effects = self.survivors(self.effects)

    def survivors(self, named):
        """What the rules no longer have goes by its last definition."""
        return {name: value for name, value in named.items() if self.world.survives_death[name]}

    def respawn(self):
        self.end_effects_with_life()
        self.values = self.survivors(self.values)
        self.add_what_is_missing()
        self.change_life("alive", "respawned")
        self.settle(Blame("command"))
        self.run_stage("respawn")
        self.integrals = {}
        self.start_averages()

    def begin_play(self, is_new):
        away_ms = self.away_ms() or 0
        self.phase, self.parked_at_ms, self.doer = "playing", None, Blame("bounds")
        self.emit("begin_play")
        self.fit_rules()
        ended = []
        for name, instance in self.running_instances():
            if self.rules.effects[name].get("runs_parked"):
                instance.left_ms = max(instance.left_ms - away_ms, 0)
                if not instance.left_ms:
                    self.end(name, instance, "expired")
                    ended.append(name)
        self.settle(Blame(OneOf("bounds", *ended)))
        if is_new:
            self.run_stage("initialize")
        self.run_stage("begin_play", {"away": away_ms * 1000.0})
        self.start_averages()

    def park(self, away_ms=None):
        self.phase, self.integrals = "parked", {}
        self.parked_at_ms = None if away_ms is None else self.world.time_ms - away_ms
        self.add_what_is_missing()

    def away_ms(self):
        return None if self.parked_at_ms is None else self.world.time_ms - self.parked_at_ms

    def start_averages(self):
        """The time that an average has missed counts at the stat's present value."""
        self.integrals = {
            (stat, on): self.integrals.get((stat, on), self.values[stat] * self.world.since_ms(on))
            for stat, on in self.rules.averages
        }

    def running_instances(self):
        return [(name, i) for name in self.rules.effects for i in self.instances(name)]

    def wait_ms(self):
        waits = (min(i.left_ms, i.hit_in_ms) for _, i in self.running_instances())
        return min((self.downed_ms, *waits))

    def pass_time(self, ms):
        for stat, on in self.integrals:
            self.integrals[stat, on] += self.values[stat] * ms
        if self.phase == "playing":
            self.downed_ms -= ms
            for _, instance in self.running_instances():
                instance.left_ms -= ms
                instance.hit_in_ms -= ms

    def run_due_timers(self):
        for name, keys in self.rules.effects.items():
            for serial in [instance.serial for instance in self.instances(name)]:
                for instance in self.instances(name):
                    if instance.serial == serial and instance.hit_in_ms == 0:
                        self.hit(name, keys, instance)
                for instance in self.instances(name):
                    if instance.serial == serial and instance.left_ms == 0:
                        self.doer = Blame(name, instance.source)
                        self.end(name, instance, "expired")
                        self.settle(self.doer)
        if self.downed_ms == 0:
            self.pending.killed = self.downed_by
            self.settle(self.downed_by)

    def hit(self, name, keys, instance):
        instance.hit_in_ms = keys["period"]
        if self.takes_part(keys):
            self.doer = Blame(name, instance.source)
            self.run_lines(keys["do"], instance.scope() | {"dt": keys["period"] * 1000.0})
            self.settle(self.doer)

    def follow_new_rules(self, old_rules):
        """The game is told of the states and effects that go or return."""
        self.add_what_is_missing()
        if self.phase == "parked":
            return
        self.start_averages()
        for name in self.states & (old_rules.states.keys() - self.rules.states.keys()):
            self.emit("state_left", state=name)
        self.states -= old_rules.states.keys() ^ self.rules.states.keys()
        for name in old_rules.effects.keys() ^ self.rules.effects.keys():
            for instance in self.instances(name):
                if name in self.rules.effects:
                    self.emit("effect_started", effect=name, key=self.key_of(name, instance))
                else:
                    key = self.key_of(name, instance, old_rules)
                    self.emit("effect_ended", effect=name, key=key, reason="removed")

    def fit_rules(self):
        for name, instance in self.running_instances():
            keys = self.rules.effects[name]
            instance.stacks = min(instance.stacks, keys.get("max_stacks", 1))
            instance.hit_in_ms = (
                min(instance.hit_in_ms, keys["period"]) if "period" in keys else NEVER
            )
