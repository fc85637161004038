"""Making a user's environment as Gymnasium would. Every command makes it here."""

import functools
import json
import re
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import gymnasium
from gymnasium.envs.registration import find_highest_version, load_env_creator, parse_env_id

from eddict import user_code
from eddict.envs.external.adapter import OLD_API
from eddict.envs.external.stacking import FrameStack
from eddict.envs.external.vector import Copies
from eddict.envs.snapshots import layers
from eddict.envs.spec import Env, EnvSettings
from eddict.errors import UsageError, unknown

DEFAULT_EPISODE_STEPS = 1000
_NEVER = 2**62  # steps


class PureJaxError(Exception):
    """A builder has met a pure-JAX environment, and was told to leave it untouched."""


def registered(name: str) -> str | None:
    """The id under which Gymnasium knows `name`, unless that is one of ale-py's."""
    if name not in gymnasium.registry and re.fullmatch(r"(\w+/)?[\w-]+", name):
        namespace, base, version = parse_env_id(name)
        name += f"-v{find_highest_version(namespace, base)}" if version is None else ""
    entry = gymnasium.registry.get(name)
    return name if entry and "ale_py" not in str(entry.entry_point) else None


def is_jax_name(name: str) -> bool:
    return name.startswith(("gymnax/", "brax/"))


def find_factory(name: str) -> Callable[..., Any]:
    """For an id, `module:Id-v0` or `module:factory`."""
    if is_jax_name(name):
        from eddict.envs.external.jax import libraries  # loads JAX

        return functools.partial(libraries.make, name)
    module, _, attribute = name.rpartition(":")
    if name.startswith("<"):
        return user_code.resolve(name)
    own = getattr(user_code.import_module(module), attribute, None) if module else None
    if env_id := registered(attribute):
        # Workers do not see ids registered here, so they get the entry point itself.
        entry = gymnasium.spec(env_id)
        creator: Any = entry.entry_point
        # An entry point that is not loaded yet cannot be the module's own, and may not load at all.
        if isinstance(creator, str) and (not callable(own) or creator.split(":")[0] in sys.modules):
            creator = load_env_creator(creator)
        if not callable(own) or own is creator:  # else a namesake of the user's own
            entry = replace(entry, entry_point=creator)
            return functools.partial(gymnasium.make, entry, disable_env_checker=True)
    elif "-" in attribute:
        raise unknown("environment", attribute, gymnasium.registry)
    return user_code.resolve(name)


@dataclass(frozen=True)
class Builder:
    """Makes the environment with its arguments and its time limit, in any process."""

    settings: EnvSettings
    factory: Callable[..., Any]
    ids: dict[str, bytes]  # the registry of the process that made this, for `gymnasium.make`
    takes_jax: bool = True
    stacks: bool = True  # if not, the factory has done that

    @classmethod
    def of(cls, settings: EnvSettings, factory: Callable[..., Env] | None) -> "Builder":
        ids: dict[str, bytes] = {}
        for name, entry in gymnasium.registry.items() if factory else ():
            with suppress(Exception):  # it matters only if the factory asks for that id
                ids[name] = cloudpickle.dumps(entry)
        with user_code.blaming(settings.env):
            return cls(settings, factory or find_factory(settings.env), ids)

    def __call__(self, **arguments: object) -> Env:
        env = self._make(json.loads(self.settings.env_kwargs) | arguments)
        limits = _time_limits(env)
        if self.settings.episode_steps:
            for limit in limits:
                limit._max_episode_steps = _NEVER
        elif limits:
            return env
        steps = self.settings.episode_steps or max(DEFAULT_EPISODE_STEPS, _declared_steps(env))
        return gymnasium.wrappers.TimeLimit(env, steps)

    def rendering(self) -> Env:
        """With the render mode `rgb_array`, if it has that."""
        env = self()
        if env.render_mode == "rgb_array" or "rgb_array" not in env.metadata.get(
            "render_modes", ()
        ):
            return env
        env.close()
        with suppress(TypeError):  # a factory need not take the mode
            return self(render_mode="rgb_array")
        env = self()
        with suppress(AttributeError):
            env.unwrapped.render_mode = "rgb_array"
        return env

    def _make(self, arguments: dict[str, Any]) -> Env:
        try:
            env = self.factory(**arguments)
        except gymnasium.error.UnregisteredEnv:
            for name in self.ids.keys() - gymnasium.registry.keys():
                gymnasium.registry[name] = cloudpickle.loads(self.ids[name])
            env = self.factory(**arguments)
        if isinstance(env, gymnasium.vector.VectorEnv):
            with closing(env):
                env = Copies.of(env)()
        size = self.settings.frame_stack
        if isinstance(env, gymnasium.Env):
            return FrameStack(env, size) if size > 1 and self.stacks else env
        if "jax" in sys.modules and (single := self._from_jax(env)):
            return single
        if hasattr(env, "step"):
            raise UsageError(
                f"{self.settings.env} is no gymnasium.Env, and no JaxEnv, which has an observe(). "
                f"Perhaps {OLD_API}"
            )
        raise UsageError(
            f"{self.settings.env} must give one gymnasium.Env, not {type(env).__name__}"
        )

    def _from_jax(self, made: Any) -> Env | None:
        from eddict.envs.external.jax.checked import Checked, as_jax_env, is_jax_env
        from eddict.envs.external.jax.single import SingleEnv
        from eddict.envs.external.jax.stacked import Stacked

        if not is_jax_env(made):
            return None
        if not self.takes_jax:
            raise PureJaxError
        name, size, env = self.settings.env, self.settings.frame_stack, as_jax_env(made)
        checked = Checked(name, env)
        single = SingleEnv(Checked(name, Stacked(checked, size)) if size > 1 else checked)
        limit = int(getattr(env, "max_episode_steps", 0) or DEFAULT_EPISODE_STEPS)
        return gymnasium.wrappers.TimeLimit(single, limit)


def time_limit(env: Env) -> int:
    """Of an environment from a `Builder`."""
    return min(limit._max_episode_steps for limit in _time_limits(env))


def _time_limits(env: Env) -> list[Any]:
    return [layer for layer in layers(env) if isinstance(layer, gymnasium.wrappers.TimeLimit)]


def _declared_steps(env: Env) -> int:
    """The limit of an environment that ends its episodes itself, as ALE and MiniGrid do; or 0."""
    bare: Any = env.unwrapped
    if hasattr(bare, "ale"):
        skip = getattr(bare, "_frameskip", 1)
        return bare.ale.getInt("max_num_frames_per_episode") // (skip if type(skip) is int else 1)
    declared = (getattr(bare, name, 0) for name in ("max_steps", "max_episode_steps"))
    return max(steps if type(steps) is int else 0 for steps in declared)
