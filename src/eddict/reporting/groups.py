"""Which runs may be pooled: those that differ in nothing but their seed."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eddict.envs.identity import Identity
from eddict.envs.spec import EnvSettings
from eddict.methods import METHODS
from eddict.reporting.run import Run
from eddict.reporting.text import show_count, show_seeds, show_setting
from eddict.store.folder import MACHINE_SETTINGS
from eddict.store.migrations import ADDED

# These say where a run is computed, or how often it is looked at, not what it computes.
INCIDENTAL = {*MACHINE_SETTINGS, "log_every", "eval_every"}
SAME_BUDGET = 1.05  # runs that the clock stopped are pooled if their frames are within this ratio

_ENV_DEFAULTS = {k: v for k, v in dataclasses.asdict(EnvSettings()).items() if k not in INCIDENTAL}


@dataclass(frozen=True, eq=False)
class Group:
    """The seeds of one variant of a method, on one environment."""

    env: str  # its name, with whatever tells it from other forms of it in the report
    label: str  # the method's name, likewise
    runs: list[Run]  # by seed
    repeats: list[Run]  # left out, because each repeats the seed of one of `runs`

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[0].settings

    @property
    def method(self) -> str:
        return str(self.settings["method"])

    @property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.finished]

    @property
    def frames(self) -> int:
        return min((run.frames for run in self.finished), default=0)

    @property
    def protocol(self) -> Hashable:
        return _protocol(self.runs[0])

    def describe(self, seeds: list[int] | None = None) -> str:
        seeds = seeds or [run.seed for run in self.runs]
        return f"{self.label} on {self.env}, {show_seeds(seeds)}"

    def values(self, metric: str) -> list[float]:
        return [run.figures[metric] for run in self.runs if metric in run.figures]


def split[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    parts: dict[K, list[T]] = defaultdict(list)
    for item in items:
        parts[key(item)].append(item)
    return dict(parts)


def by_env(groups: Iterable[Group]) -> dict[str, list[Group]]:
    return split(groups, lambda group: group.env)


def finished(groups: Iterable[Group]) -> list[Group]:
    """Those with at least one result."""
    return [group for group in groups if group.finished]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """In an order that does not depend on that of `runs`, or on where they are."""
    envs = _labels(runs, "env", _world, lambda run: None)
    for env, namesakes in split(runs, envs.__getitem__).items():
        envs |= _tell_apart(env, namesakes)
    variants = _labels(runs, "method", _variant, _protocol)
    groups = []
    for (env, label), alike in split(runs, lambda run: (envs[run], variants[run])).items():
        budgets = _by_budget(alike)
        for members in budgets:
            suffix = f" at {show_count(members[0].frames)} frames" if len(budgets) > 1 else ""
            members.sort(key=lambda run: (run.seed, not run.finished, -run.frames, run.name))
            copies = split(members, lambda run: run.seed).values()
            repeats = [run for same in copies for run in same[1:]]
            groups.append(Group(env, label + suffix, [same[0] for same in copies], repeats))
    order = {name: index for index, name in enumerate(METHODS)}
    return sorted(groups, key=lambda g: (g.env, order.get(g.method, len(order)), g.label))


def _world(run: Run) -> dict[str, Any]:
    return {name: run.settings.get(name, default) for name, default in _ENV_DEFAULTS.items()}


def _protocol(run: Run) -> Hashable:
    """How the environment is played, whichever one it is."""
    return frozenset((_world(run) | {"env": None}).items())


def _variant(run: Run) -> dict[str, Any]:
    others = {"seed", *INCIDENTAL, *_ENV_DEFAULTS}
    return {name: value for name, value in run.settings.items() if name not in others}


def _labels(
    runs: Sequence[Run],
    subject: str,
    settings: Callable[[Run], Mapping[str, Any]],
    scope: Callable[[Run], Hashable],
) -> dict[Run, str]:
    """Each run's `subject`, then the `settings` on which its namesakes in a `scope` differ."""
    labels = {}
    for (name, _), peers in split(runs, lambda run: (run.settings[subject], scope(run))).items():
        tables = [settings(run) for run in peers]
        # A preset or a learner stands for the many settings that it changes.
        kinds = split(tables, lambda table: (table.get("preset"), table.get("learner")))
        keys = {key for same in kinds.values() for key in _differing(same)}
        differing = [k for k in ("preset", "learner") if k in _differing(tables)] + sorted(keys)
        for run, table in zip(peers, tables, strict=True):
            marks = ", ".join(f"{k}={show_setting(table[k])}" for k in differing if k in table)
            labels[run] = f"{name} ({marks})" if marks else name
    return labels


def _tell_apart(env: str, runs: list[Run]) -> dict[Run, str]:
    """Labels for runs whose environments have equal settings, and yet differ."""
    forms: dict[Identity, list[Run]] = {}
    known = [(run.identity, run) for run in runs if run.identity]
    # Those that say the most go first, since one that says less may match several.
    for identity, run in sorted(known, key=lambda k: (-len(k[0].fingerprint), repr(k[0]))):
        same = [form for form in forms if not form.difference(identity)]
        forms.setdefault(same[0] if len(same) == 1 else identity, []).append(run)
    if len(forms) < 2:
        return {}
    arguments = [form.arguments for form in forms]
    by_number = [f"form {number}" for number in range(1, len(forms) + 1)]
    marks = arguments if all(arguments) and len(set(arguments)) == len(forms) else by_number
    pairs = zip(marks, forms.values(), strict=True)
    return {run: f"{env} ({mark})" for mark, members in pairs for run in members}


def _differing(tables: list[Mapping[str, Any]]) -> set[str]:
    keys = {key for table in tables for key in table}
    return {key for key in keys if len({table.get(key, ADDED.get(key)) for table in tables}) > 1}


def _by_budget(runs: list[Run]) -> list[list[Run]]:
    """Unfinished runs go with the longest, since they may yet get there."""
    budgets: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: (not run.finished, run.frames)):
        if not budgets or (run.finished and run.frames > SAME_BUDGET * budgets[-1][0].frames):
            budgets.append([])
        budgets[-1].append(run)
    return budgets
