"""Writes reference.md from the package's signatures, docstrings and settings.

python docs/reference.py
"""

import functools
import inspect
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import eddict
from eddict import methods
from eddict.learning.learners import LEARNERS
from eddict.settings import Json, Setting, describe
from eddict.training import presets
from eddict.training.config import GROUPS
from eddict.training.configure import configure

PAGE = Path(__file__).with_suffix(".md")
METHODS = dict(map(methods.find, methods.METHODS))
EXAMPLES = {
    "`u_maze`": {"env": "u_maze"},
    "Atari, RAM": {"env": "seaquest", "obs": "ram"},
    "Atari, pixels": {"env": "seaquest"},
    "`MountainCar-v0`": {"env": "MountainCar-v0"},
    "`Pendulum-v1`": {"env": "Pendulum-v1"},
    "`--preset paper`, Atari, pixels": {"env": "seaquest", "preset": "paper"},
}
TYPES = {int: "integer", float: "number", str: "text", bool: "true, false", Json: "JSON"}

Lines = Iterator[str]


def table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(titles)
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))


def call(name: str, function: object) -> str:
    """Without `self` or annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def prose(thing: object) -> str:
    """Its docstring, with the arguments as a list."""
    text, _, arguments = inspect.cleandoc(thing.__doc__).partition("Args:\n")
    arguments = re.sub(r"^    (\S+):", r"- `\1`:", arguments, flags=re.MULTILINE)
    text += re.sub(r"\n +", " ", arguments)
    return re.sub(r"(?<=\S)\n(?=[^-\n])", " ", text)


def members(kind: type) -> Lines:
    """Those that are public, documented and not Gymnasium's."""
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("eddict")]
    for name, member in {k: v for base in ours for k, v in vars(base).items()}.items():
        is_property = isinstance(member, property | functools.cached_property)
        is_public = name == "__call__" or not name.startswith("_")
        if is_public and (is_property or inspect.isfunction(member)) and member.__doc__:
            title = f"`{name}`" if is_property else call(name, member)
            yield f"- {title}: {' '.join(prose(member).split())}"


def api() -> Lines:
    things = {name: getattr(eddict, name) for name in sorted(eddict.__all__)}
    for name, thing in sorted(things.items(), key=lambda item: inspect.isclass(item[1])):
        yield f"### {name}"
        is_made_by_users = thing not in (eddict.Agent, eddict.JaxEnv)
        if is_made_by_users and not (inspect.isclass(thing) and issubclass(thing, Exception)):
            yield call(f"eddict.{name}", thing)
        yield prose(thing)
        if inspect.isclass(thing) and (listed := "\n".join(members(thing))):
            yield listed


def show(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"`{value}`" if value else "none"
    return f"{int(value):,}" if value == int(value) else f"{value:g}"


def values(setting: Setting) -> str:
    if setting.choices:
        return ", ".join(map(show, setting.choices))
    if setting.high < math.inf:
        return f"{TYPES[setting.kind]}, {show(setting.low)} to {show(setting.high)}"
    return TYPES[setting.kind] + (f", from {show(setting.low)}" if setting.low > -math.inf else "")


@functools.cache
def preset_names() -> set[str]:
    """The settings that some preset changes."""
    by_case = [presets.BUDGETS, presets.FAST, presets.ACTOR_CRITIC]
    by_case += [kind.presets for kind in METHODS.values()]
    changes = [presets.PAPER, presets.PAPER_PIXELS, *(v for t in by_case for v in t.values())]
    return {"option_steps"}.union(*changes)


def shown(kind: type) -> list[tuple[Setting, object]]:
    """The settings that users see, with their defaults."""
    return [(s, getattr(kind, s.name)) for s in describe(kind).values() if s.help]


def row(setting: Setting, default: object) -> list[str]:
    mark = "†" * (setting.name in preset_names())
    return [f"`{setting.name}`", setting.help, values(setting), show(default) + mark]


def settings() -> Lines:
    titles = ["Setting", "Meaning", "Values", "Default"]
    for group in GROUPS:
        yield f"### {group.__doc__.rstrip('.')}"
        yield table(titles, (row(*entry) for entry in shown(group)))
    for title, kinds in (("The learner", LEARNERS), ("The method", METHODS)):
        owners: dict[tuple[Setting, object], list[str]] = {}
        for name, kind in kinds.items():
            for entry in shown(kind):
                owners.setdefault(entry, []).append(f"`{name}`")
        yield f"### {title}"
        yield table([*titles, "For"], ([*row(*e), ", ".join(names)] for e, names in owners.items()))


def defaults() -> str:
    with mock.patch.object(presets, "cores", return_value=1):
        columns = [configure(given).values() for given in EXAMPLES.values()]
    kinds = [*GROUPS, *LEARNERS.values(), METHODS["eddict"]]
    usual = {setting.name: default for kind in kinds for setting, default in shown(kind)}
    rows = [
        [f"`{name}`", *(show(column[name]) if name in column else "-" for column in columns)]
        for name, default in usual.items()
        if name in preset_names() | {"learner"}
        and any(column.get(name, default) != default for column in columns)
    ]
    return table(["Setting", *EXAMPLES], rows)


def page() -> str:
    parts = [
        "# Reference",
        "The [Python API](#python-api), the [settings](#settings) and their "
        "[defaults](#defaults-by-environment). `python docs/reference.py` writes this page from "
        "the code.",
        "## Python API",
        "Every name is in `eddict`. Brackets give an array's shape: `[n, d]` is n codes of size d.",
        *api(),
        "## Settings",
        "A setting such as `code_dim` is the flag `--code-dim`, a keyword of `eddict.train` and a "
        "key of a config file. † marks a default that the preset, the environment or the method "
        "may replace. A run's `config.toml` has the values that it used, and also a few settings "
        "that are meant for presets and are not listed here.",
        *settings(),
        "## Defaults by environment",
        "These are the values that replace the defaults above, for the method `eddict`. "
        "`MountainCar-v0` stands for a short vector with discrete actions, and `Pendulum-v1` for "
        "one with real-valued actions. Under `fast` on Atari, `envs` is 16 for each core if that "
        "is more.",
        defaults(),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
