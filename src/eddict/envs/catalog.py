"""From what a user calls an environment to the environment."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium

from eddict import user_code
from eddict.envs.atari import game as atari
from eddict.envs.external import reading as external
from eddict.envs.external.builder import Builder, is_jax_name, registered
from eddict.envs.external.vector import Copies
from eddict.envs.interface import Interface
from eddict.envs.mujoco import bodies, point_mass
from eddict.envs.spec import Env, EnvSettings, EnvSpec
from eddict.errors import UsageError, unknown
from eddict.settings import describe, read

BUILT_IN = {
    "u_maze": "start inside a U-shaped wall",
    "four_rooms": "four rooms joined by narrow doors",
    "key_door": "nine rooms seen one at a time, with a key, a door and deadly pits",
    "distractor": "the open, noisy world of the paper's demo",
    "point_mass": "a U-shaped wall in MuJoCo, from pixels (extra: mujoco)",
    "ant": "four legs on open ground, as in METRA (extra: mujoco)",
    "half_cheetah": "two legs on a line, as in METRA (extra: mujoco)",
}
_MAZES = ("u_maze", "four_rooms")


def specify(
    values: Mapping[str, Any], task: bool = False, saved: Interface | None = None
) -> EnvSpec:
    """The environment that the `EnvSettings` among `values` describe.

    `env` and `position` may be callables, which are recorded by their labels. With `task`, a
    maze has its goal unless `values` say otherwise. Observations are read as in a `saved`
    interface, if their space is the same.
    """
    family, settings = resolve(values, task)
    if family == "gymnasium":
        return external.specify(settings, _code(values, "env"), _code(values, "position"), saved)
    if family == "world":
        from eddict.envs.jax import world_env  # loads JAX

        return world_env.specify(settings)
    return {"atari": atari, "point_mass": point_mass, "body": bodies}[family].specify(settings)


def resolve(values: Mapping[str, Any], task: bool = False) -> tuple[str, EnvSettings]:
    """The kind of environment, and its settings under its one name. It builds nothing."""
    if isinstance(values.get("env"), gymnasium.vector.VectorEnv):
        values = {**values, "env": _code(values, "env")}
    given = values.get("env")
    if isinstance(given, tuple) or (hasattr(given, "step") and not isinstance(given, type)):
        raise UsageError("training needs many environments: pass a function that makes one")
    labels = {n: user_code.label(values[n]) for n in ("env", "position") if _code(values, n)}
    values = {**values, **labels}
    name = read(EnvSettings, values).env

    if (world := name.lower().replace("-", "_")) in BUILT_IN and not registered(name):
        if world in _MAZES:
            return "world", _settings({"goal": task, **values, "env": world}, "distractor", "goal")
        if world == "key_door":
            return "world", _settings({"goal": task, **values, "env": world}, "goal")
        if world in bodies.BODIES:
            return "body", _settings({**values, "env": world})
        family = "point_mass" if world == "point_mass" else "world"
        return family, _settings({**values, "env": world}, "distractor")
    if game := _game(name):
        values = {**game, **values, "env": game["env"]}
        return "atari", _settings(values, "sticky_actions", "hide_score", "env_kwargs")
    if user_code.is_code(name) or is_jax_name(name) or registered(name):
        own = ("env_kwargs", "position", "cell_size", "episode_steps", "frame_stack")
        return "gymnasium", _settings(values, *own)
    ids = [env_id for env_id in gymnasium.registry if registered(env_id)]
    for spelling in [*ids, *(env_id.rpartition("-v")[0] for env_id in ids)]:
        if spelling.lower() == name.lower() and registered(spelling):
            return resolve({**values, "env": spelling})
    hint = "See `eddict list`; for an id that a package registers, write package:Id-v0."
    raise unknown("environment", name, [*BUILT_IN, *atari.games(), *ids], hint)


def override(saved: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A run's `saved` settings under those `given`, which must name again any code among them.

    What a given id implies, such as the sticky actions of `ALE/Pong-v5`, is given too.
    """
    user_code.refuse_saved(saved, given)
    game = _game(given["env"]) if isinstance(given.get("env"), str) else None
    return {**saved, **(game or {}), **given}


def _game(name: str) -> dict[str, object] | None:
    return None if registered(name) else atari.identify(name)


def _code(values: Mapping[str, Any], name: str) -> Any:
    if isinstance(values.get(name), gymnasium.vector.VectorEnv):
        return Copies.of(values[name])
    return values[name] if callable(values.get(name)) else None


def _settings(values: Mapping[str, object], *supported: str) -> EnvSettings:
    """Refuses a setting that this kind of environment would ignore."""
    settings, defaults = read(EnvSettings, values), EnvSettings()
    for name in describe(EnvSettings).keys() - {"env", "obs", "env_timeout", *supported}:
        if getattr(settings, name) != getattr(defaults, name):
            raise UsageError(f"{name} does not apply to {settings.env}; leave it out")
    return settings


def make_env(env: str | Callable[..., Env], **settings: object) -> Env:
    """A Gymnasium environment, as a trained agent expects to meet it.

    The info of a built-in world or an Atari game holds the true `position`, where it is known.

    Args:
        env: anything that `eddict.train` takes.
        **settings: the environment's settings, such as `obs`, `distractor` or `env_kwargs`.
    """
    check_names(settings)
    family, resolved = resolve(values := {"env": env, **settings})
    if family != "gymnasium":
        return specify(values).make_env()
    with user_code.blaming(resolved.env):
        return Builder.of(resolved, _code(values, "env"))()


def check_names(settings: Mapping[str, object]) -> None:
    """Refuses what is no setting of an environment."""
    for name in settings.keys() - describe(EnvSettings).keys():
        raise unknown("setting", name, describe(EnvSettings))
