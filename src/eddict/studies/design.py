"""From a study file to its runs."""

import dataclasses
import hashlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from eddict import methods
from eddict.envs.catalog import resolve
from eddict.envs.spec import EnvSettings
from eddict.errors import UsageError, unknown
from eddict.learning.learners import LEARNERS
from eddict.settings import describe
from eddict.store.folder import MACHINE_SETTINGS
from eddict.store.migrations import rename
from eddict.training.config import GROUPS, Config
from eddict.training.config_files import read_document, settings_in
from eddict.training.configure import configure, kinds_of

MAX_RUNS = 10_000
_AXES = {"envs": "env", "methods": "method", "seeds": "seed"}
_TEXTS = ("title", "about")
_SCALED = ("frames", "minutes", "eval_every", "log_every")
_SHARED = {n: s for group in (*GROUPS, *LEARNERS.values()) for n, s in describe(group).items()}

Settings = dict[str, Any]


@dataclass(frozen=True)
class Run:
    name: str  # of its folder
    settings: Settings  # those that the study gives, spelt in one way
    variant: Config  # the same object for all seeds; its own seed means nothing


@dataclass(frozen=True)
class Design:
    title: str
    about: str
    runs: list[Run]  # seed by seed, so that a study that is half done already shows everything


def read_design(path: Path, overrides: Mapping[str, Any], scale: float = 1.0) -> Design:
    """`overrides` win over the file, and `scale` multiplies every budget."""
    if not 0 < scale < math.inf:
        raise UsageError(f"scale must be above 0, not {scale}")
    common, overrides = rename(settings_in(read_document(path), path)), rename(overrides)
    title, about = (str(common.pop(name, "")) for name in _TEXTS)
    specials, changes = common.pop("for", {}), _changes(common.pop("variant", [{}]), path)
    envs, method_names, seeds = (_axis(common, overrides, *item) for item in _AXES.items())
    overrides = {name: value for name, value in overrides.items() if name not in _AXES.values()}
    seeds = list(dict.fromkeys(map(_SHARED["seed"].read, seeds)))
    tables = _tables(specials, path)

    known = {m: _settings_of(m, common | overrides) for m in map(str, method_names)}
    _check_keys([common, *tables.values(), *changes], known, path)
    if unused := sorted(overrides.keys() - set().union(*known.values())):
        raise UsageError(f"no method of this study has the setting {unused[0]}")
    variants: dict[str, tuple[Settings, Config]] = {}
    for change, env, method in itertools.product(changes, map(str, envs), known):
        special = tables.get(_identity(env), {}) | tables.get(_identity(method), {}) | change
        names = _settings_of(method, common | special | overrides)
        chosen = {k: v for k, v in (common | special | overrides).items() if k in names}
        sweeps = {name: values for name, values in chosen.items() if isinstance(values, list)}
        if (len(variants) + math.prod(map(len, sweeps.values()))) * len(seeds) > MAX_RUNS:
            raise UsageError(f"{path} has more than {MAX_RUNS:,} runs, the limit; split it")
        for point in _points(sweeps):
            settings, config = _variant(chosen | point | {"env": env, "method": method}, scale)
            implied = [name for name in settings if name not in {*chosen, *_SCALED}]
            variants[_name(settings, [*implied, *settings.keys() & {*point, *change}])] = (
                settings,
                config,
            )
    runs = [
        Run(f"{name}-seed{seed}", settings | {"seed": seed}, config)
        for seed in seeds
        for name, (settings, config) in variants.items()
    ]
    return Design(title or path.stem, about, runs)


def _axis(common: Settings, overrides: Mapping[str, Any], key: str, setting: str) -> list[Any]:
    if key not in common:
        near = "".join(f"; did you mean it by {n!r}" for n in get_close_matches(key, common, n=1))
        raise UsageError(f"a study needs a list of {key}{near}{'?' if near else ''}")
    values = common.pop(key)
    if not isinstance(values, list) or not values:
        raise UsageError(f"{key} must be a list with at least one entry, not {values!r}")
    return [overrides[setting]] if setting in overrides else values


def _tables(specials: Any, path: Path) -> dict[str, Settings]:
    """The settings of each `[for.NAME]`, by the method or environment that it names."""
    if not isinstance(specials, dict) or not all(isinstance(t, dict) for t in specials.values()):
        raise UsageError(f"{path}: `for` must hold tables, such as [for.diayn]")
    return {_identity(name): rename(settings_in(table, path)) for name, table in specials.items()}


def _changes(variants: Any, path: Path) -> list[Settings]:
    """The settings of each `[[variant]]`."""
    if not (isinstance(variants, list) and variants and all(isinstance(t, dict) for t in variants)):
        raise UsageError(f"{path}: `variant` must be tables, each headed [[variant]]")
    return [rename(settings_in(table, path)) for table in variants]


def _identity(name: str) -> str:
    """One spelling of a method or an environment."""
    try:
        return methods.find(name)[0]
    except UsageError as as_method:
        try:
            return resolve({"env": name})[1].env if ":" not in name else name
        except UsageError as as_env:
            raise UsageError(f"{as_method} Or: {as_env}") from None


def _settings_of(method: str, given: Settings | None = None) -> set[str]:
    """With those of its guide, or of each guide that `given` chooses."""
    guides = (given or {}).get("guide_method", [])
    choices = [{"guide_method": g} for g in (guides if isinstance(guides, list) else [guides])]
    kinds = [kind for c in choices or [{}] for kind in kinds_of({"method": method, **c})]
    return {*_SHARED, *(name for kind in kinds for name in describe(kind))}


def _check_keys(tables: list[Settings], known: Mapping[str, set[str]], path: Path) -> None:
    """A setting may belong to a method that is left out, as when a flag picks one method."""
    names = set().union(*known.values(), *map(_settings_of, methods.METHODS))
    for name, value in (item for table in tables for item in table.items()):
        if name in _AXES.values():
            raise UsageError(f"{path}: list each {name} under {name}s")
        if name in MACHINE_SETTINGS:
            raise UsageError(f"{path}: {name} depends on the machine, so give it as a flag")
        if name not in names:
            raise unknown("key", name, [*names, *_AXES, *_TEXTS], "See `eddict train --help`.")
        if value == []:
            raise UsageError(f"{path}: {name} is an empty list")


def _points(sweeps: Mapping[str, list[Any]]) -> Iterator[Settings]:
    for values in itertools.product(*sweeps.values()):
        yield dict(zip(sweeps, values, strict=True))


def _variant(given: Settings, scale: float) -> tuple[Settings, Config]:
    try:
        given = _for_its_learner(given)
        values = (unscaled := configure(given)).values()
        usual = dataclasses.asdict(EnvSettings()) | {"obs": values["obs"], "goal": values["goal"]}
        implied = [name for name in usual if values[name] != usual[name]]  # as by `Pong-v5`
        settings = {name: values[name] for name in sorted({*given, *implied})}
        for name in _SCALED if scale != 1 else ():
            if values[name]:
                scaled = values[name] * scale
                settings[name] = scaled if name == "minutes" else max(round(scaled), 1)
        return settings, configure(settings, spec=unscaled.env)
    except UsageError as error:
        raise UsageError(f"{given['method']} on {given['env']}: {error}") from None


def _for_its_learner(given: Settings) -> Settings:
    """Without the settings that only another learner has."""
    own = {name: describe(kind).keys() & given.keys() for name, kind in LEARNERS.items()}
    if not (special := set.union(*own.values()) - set.intersection(*own.values())):
        return given
    listed = {name: value for name, value in given.items() if name not in special - own["q_lambda"]}
    if (learner := str(given.get("learner", "auto")).lower()) not in LEARNERS:
        learner = configure(listed).run.learner
    return {name: value for name, value in given.items() if name not in special - own[learner]}


def _name(settings: Settings, swept: list[str]) -> str:
    """Safe for a folder, and different for different runs, even where letter case is ignored."""
    rest = sorted(set(swept) - {"env", "method"})
    label = "-".join([settings["env"], settings["method"], *(f"{n}={settings[n]}" for n in rest)])
    name = re.sub(r"[^a-z0-9_=.-]+", "_", label.lower()).lstrip("=.-")[:120]
    return name if name == label else f"{name}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"
