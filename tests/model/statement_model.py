"""What statements do to an actor: writes, whole actions and effect instances."""

from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace

from arithmetic import (
    LONGEST_MS,
    NEVER,
    ONE,
    OPERATIONS,
    add,
    clamp,
    held,
    seen,
    show,
    to_ms,
    to_seconds,
    truth,
)
from formula_model import Formulas, Instance


@dataclass(frozen=True)
class Blame:
    cause: object
    by: object = ""


@dataclass
class Pending:
    """What a step leaves for the settling after it."""

    blame: Blame | None = None
    killed: Blame | None = None
    reactions: list = field(default_factory=list)  # as (section, lines, scope, by)
    writes: list = field(default_factory=list)  # as (stat, change), with None for an unclear one


class Statements(Formulas):
    def __init__(self, world, id, archetype):
        super().__init__(world, id, archetype)
        self.pending = Pending()
        self.doer = Blame("bounds")

    def emit(self, type, **fields):
        self.world.emit(type, actor=self.id, **fields)

    def react(self, section, lines, scope=(), source=""):
        if lines:
            self.pending.reactions.append((section, lines, scope, source or self.doer.by))

    def copy_of_state(self):
        return {
            "values": dict(self.values),
            "effects": {name: list(map(copy, some)) for name, some in self.effects.items()},
            "dice": self.dice,
            "pending": replace(
                self.pending, reactions=[*self.pending.reactions], writes=[*self.pending.writes]
            ),
        }

    @contextmanager
    def whole(self):
        """Gives a function that takes back all that has been done within."""
        state, event_count = self.copy_of_state(), len(self.world.events)

        def take_back():
            vars(self).update(state)
            del self.world.events[event_count:]

        yield take_back

    def is_spent(self):
        stat = self.rules.life.get("stat")
        if stat is None:
            return False
        low, high = self.bounds(stat)
        return seen(min(self.values[stat], high)) <= seen(low)

    @contextmanager
    def blaming(self, blame):
        """For whatever takes life to its minimum, by a write or by moving a bound."""
        was_spent = self.is_spent()
        yield
        if not self.is_spent():
            self.pending.blame = None
        elif not was_spent:
            self.pending.blame = blame

    def write(self, name, value, blame=None):
        if self.life != "dead" or name != self.rules.life.get("stat"):
            with self.blaming(blame or self.doer):
                self.values[name] = clamp(value, *self.bounds(name))

    def assign(self, verb, name, operand):
        if verb in ("+=", "-="):
            change = self.scaled(name, operand if verb == "+=" else -operand)
            value = add(self.read(name), change)
        else:
            change = None
            value = operand if verb == "=" else OPERATIONS[verb[0]](self.read(name), operand)
        self.write(name, value)
        self.pending.writes.append((name, change if self.values[name] == value else None))

    def run_lines(self, lines, scope, is_action=False):
        """False if it is an action's, and one of its calls was refused."""
        lets = {s[1]: 0.0 for line in lines for s in line[2] if s[0] == "let"}
        scope, taken = lets | dict(scope), False
        for keyword, condition, statements in lines:
            if keyword.startswith("else") and taken:
                continue
            taken = "if" not in keyword or self.is_true(condition, scope)
            for statement in statements if taken else ():
                if (
                    not self.run_statement(scope, *statement)
                    and statement[0] == "call"
                    and is_action
                ):
                    return False
        return True

    def run_statement(self, scope, verb, name, expressions):
        """For a call or an application: whether it was done."""
        values = [self.evaluate(expression, scope) for expression in expressions]
        if verb in ("call", "try"):
            return self.act(name, values)
        if verb == "apply":
            return self.apply(name, values)
        if verb == "apply_for":
            return self.apply(name, values[:-1], to_ms(values[-1]))
        if verb == "remove":
            self.remove(name, *values)
        elif verb == "emit":
            self.emit("emitted", name=name)
        elif verb == "let":
            scope[name] = values[0]
        elif verb == "kill":
            self.pending.killed = self.pending.killed or self.doer
        else:
            self.assign(verb, name, values[0])
        return True

    def evaluate_can(self, scope, *statement):
        with self.whole() as take_back:
            would_be_done = self.run_statement(scope, *statement)
            take_back()
        return truth(would_be_done)

    def act(self, name, values):
        keys = self.rules.actions[name]
        scope = dict(zip(keys.get("args", ()), values))
        with self.whole() as take_back:
            if self.is_true(keys.get("require", ONE), scope) and self.run_lines(
                keys["do"], scope, True
            ):
                return True
            take_back()
        return False

    def key_of(self, effect, instance, rules=None):
        key = (rules or self.rules).effects[effect].get("key")
        value = instance.source if key == "source" else instance.arguments.get(key, "")
        return value if isinstance(value, str) else show(value)

    def apply(self, name, values, duration_ms=None):
        keys, some = self.rules.effects[name], self.instances(name)
        arguments = {
            argument: value if table else held(value)
            for (argument, table), value in zip(keys.get("args", {}).items(), values)
        }
        new = Instance(next(self.world.serials), arguments, self.doer.by, 0, 0, NEVER, stacks=0)
        can_match = "key" in keys or keys.get("instances", 1) == 1
        same = [i for i in some if can_match and self.key_of(name, i) == self.key_of(name, new)]
        scope = (same or [new])[0].scope() | arguments
        rivals = same or (some if len(some) >= keys.get("instances", 1) else [])
        yielding = [i for i in rivals if self.is_true(keys.get("replace_when", ONE), i.scope())]
        if not self.is_true(keys.get("require", ONE), scope) or (rivals and not yielding):
            return False
        if duration_ms is None:
            duration_ms = to_ms(self.evaluate(keys.get("duration", NEVER), scope))
        if not duration_ms:
            return False
        with self.blaming(self.doer):
            if same:
                self.reapply(keys, same[0], new, duration_ms)
            else:
                if yielding:
                    self.end(name, min(yielding, key=lambda i: i.left_ms), "replaced")
                self.start(name, new, duration_ms)
        return True

    def start(self, name, instance, duration_ms):
        keys = self.rules.effects[name]
        instance.left_ms = instance.total_ms = duration_ms
        instance.stacks, instance.hit_in_ms = 1, keys.get("period", NEVER)
        self.effects[name] = [*self.instances(name), instance]
        self.emit("effect_started", effect=name, key=self.key_of(name, instance))
        self.react(name, keys.get("on_start"), instance.scope(), instance.source)

    @staticmethod
    def reapply(keys, instance, new, duration_ms):
        how = keys.get("reapply", "longest")
        if how == "extend":
            duration_ms += instance.left_ms
            duration_ms = duration_ms if duration_ms == NEVER else min(duration_ms, LONGEST_MS)
        if how in ("refresh", "extend") or (how == "longest" and duration_ms >= instance.left_ms):
            instance.left_ms = instance.total_ms = duration_ms
        instance.arguments, instance.source = new.arguments, new.source
        instance.stacks = min(instance.stacks + 1, keys.get("max_stacks", 1))

    def end(self, name, instance, reason):
        self.effects[name] = [other for other in self.instances(name) if other is not instance]
        self.emit("effect_ended", effect=name, key=self.key_of(name, instance), reason=reason)
        if reason != "death":
            scope = instance.scope() | {"expired": truth(reason == "expired")}
            self.react(name, self.rules.effects[name].get("on_end"), scope, instance.source)

    def with_key(self, effect, key):
        """All its instances, if the key is None."""
        key = show(held(key)) if isinstance(key, float) else key
        return [i for i in self.instances(effect) if key in (None, self.key_of(effect, i))]

    def remove(self, name, key=None):
        """Whether any instance ended."""
        chosen = [(e, i) for e in self.rules.effects_called(name) for i in self.with_key(e, key)]
        with self.blaming(self.doer):
            for effect, instance in chosen:
                self.end(effect, instance, "removed")
        return bool(chosen)

    def evaluate_source(self, scope):
        return self.doer.by

    def evaluate_stacks_at(self, scope, effect, key):
        return sum(i.stacks for i in self.with_key(effect, self.evaluate(key, scope))) * ONE

    def evaluate_left_at(self, scope, effect, key):
        return to_seconds(sum(i.left_ms for i in self.with_key(effect, self.evaluate(key, scope))))
