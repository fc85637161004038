"""From the name of an environment to the environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium

from eddict.envs import atari
from eddict.envs.spec import EnvSettings, EnvSpec, Simulator
from eddict.errors import unknown
from eddict.settings import describe, read

BUILT_IN = {
    "u_maze": "start inside a U-shaped wall",
    "four_rooms": "four rooms joined by narrow doors",
    "distractor": "the open, noisy world of the paper's demo",
}


def specify(values: Mapping[str, object]) -> EnvSpec:
    """The environment that the `EnvSettings` among `values` describe."""
    name = read(EnvSettings, values).env
    if (world := name.lower().replace("-", "_")) in BUILT_IN:
        from eddict.envs import worlds  # loads JAX

        return worlds.specify(read(EnvSettings, {**values, "env": world}))
    if implied := atari.identify(name):
        return atari.specify(read(EnvSettings, {**implied, **values, "env": implied["env"]}))
    raise unknown("environment", name, [*BUILT_IN, *atari.games()], "See `eddict list`.")


def make_env(env: str, **settings: object) -> gymnasium.Env[Any, Any]:
    """A Gymnasium environment, preprocessed as in training.

    Its info holds the true `position` and the coverage `cells` of the step, where they are known.

    Args:
        env: a built-in world or an Atari game.
        **settings: `obs`, `distractor` or `sticky_actions`.
    """
    for name in settings.keys() - describe(EnvSettings).keys():
        raise unknown("setting", name, describe(EnvSettings))
    spec = specify({"env": env, **settings})
    if not isinstance(spec.source, Simulator):
        from eddict.envs.world_env import WorldEnv  # loads JAX

        return WorldEnv(spec.source)
    made = spec.source.make(truth=True)
    if spec.spaces.stack > 1:
        return gymnasium.wrappers.FrameStackObservation(made, spec.spaces.stack)
    return made
