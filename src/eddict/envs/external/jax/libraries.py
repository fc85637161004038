"""The environments of gymnax, whose interface Craftax shares, and of Brax, each as a `JaxEnv`."""

import dataclasses
import inspect
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces

from eddict.errors import UsageError, unknown


class Gymnax:
    """Its state is the environment's own, and the observation. Its info has that state's fields."""

    def __init__(self, env: Any, params: Any = None) -> None:
        if not hasattr(type(env), "step_env"):
            raise UsageError(
                f"{type(env).__name__} wraps a gymnax environment, whose resets would hide each "
                "episode's last observation. Give the environment itself."
            )
        self._env, self._params = env, env.default_params if params is None else params
        self.observation_space = _space(env.observation_space(self._params))
        self.action_space = _space(env.action_space(self._params))
        self.max_episode_steps = int(getattr(self._params, "max_steps_in_episode", 0))

    def reset(self, key: jax.Array, n: int) -> Any:
        return jax.vmap(lambda key: self._env.reset_env(key, self._params))(
            jax.random.split(key, n)
        )

    def step(self, key: jax.Array, state: Any, actions: Any) -> tuple[Any, Any, Any, Any]:
        step = jax.vmap(lambda *inputs: self._env.step_env(*inputs, self._params)[:4])
        obs, own, reward, done = step(jax.random.split(key, len(actions)), state[1], actions)
        return (obs, own), reward, done, jnp.zeros(len(actions), bool)

    def observe(self, state: Any) -> Any:
        return state[0]

    def info(self, state: Any) -> dict[str, Any]:
        fields = {f.name: getattr(state[1], f.name) for f in dataclasses.fields(state[1])}
        return {name: value for name, value in fields.items() if hasattr(value, "shape")}


class Brax:
    """Its info has the metrics, and the `position` of the first link on the ground."""

    def __init__(self, env: Any) -> None:
        wrappers = sys.modules.get("brax.envs.wrappers.training")
        while wrappers and isinstance(env, wrappers.AutoResetWrapper):  # the actor does the resets
            env = env.env
        self._env, self.max_episode_steps = env, getattr(env, "episode_length", 0)
        obs = jax.eval_shape(env.reset, jax.random.PRNGKey(0)).obs
        boxes = jax.tree.map(lambda x: spaces.Box(-np.inf, np.inf, x.shape), obs)
        self.observation_space = spaces.Dict(boxes) if isinstance(boxes, dict) else boxes
        self.action_space = spaces.Box(-1, 1, (env.action_size,))

    def reset(self, key: jax.Array, n: int) -> Any:
        return jax.vmap(self._env.reset)(jax.random.key_data(jax.random.split(key, n)))

    def step(self, key: jax.Array, state: Any, actions: Any) -> tuple[Any, Any, Any, Any]:
        state = jax.vmap(self._env.step)(state, actions)
        is_cut = state.info.get("truncation", jnp.zeros(len(actions))) > 0
        return state, state.reward, (state.done > 0) & ~is_cut, is_cut

    def observe(self, state: Any) -> Any:
        return state.obs

    def info(self, state: Any) -> dict[str, Any]:
        if (links := getattr(state.pipeline_state, "x", None)) is None:
            return state.metrics
        return state.metrics | {"position": links.pos.reshape(len(links.pos), -1)[:, :2]}


def make(name: str, **arguments: Any) -> Gymnax | Brax:
    """From `gymnax/Id` or `brax/name`."""
    library, _, own_name = name.partition("/")
    try:
        return (_make_gymnax if library == "gymnax" else _make_brax)(own_name, arguments)
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        raise UsageError(f"{name} needs the extra: pip install 'eddict[{library}]'") from None


def _make_gymnax(name: str, arguments: dict[str, Any]) -> Gymnax:
    """An argument may also be one of the environment's parameters."""
    import gymnax

    if name not in gymnax.registered_envs:
        raise unknown("environment of gymnax", name, gymnax.registered_envs)
    fields = {field.name for field in dataclasses.fields(gymnax.make(name)[1])}
    env, params = gymnax.make(name, **{k: v for k, v in arguments.items() if k not in fields})
    return Gymnax(env, params.replace(**{k: v for k, v in arguments.items() if k in fields}))


def _make_brax(name: str, arguments: dict[str, Any]) -> Brax:
    """A body observes where it is, unless told not to: there is no map without that."""
    from brax import envs

    if name not in envs._envs:
        raise unknown("environment of Brax", name, envs._envs)
    hides = "exclude_current_positions_from_observation"
    usual = {hides: False} if hides in inspect.signature(envs._envs[name]).parameters else {}
    return Brax(envs.get_environment(name, **usual | arguments))


def _space(space: Any) -> spaces.Space[Any]:
    """Gymnasium's form of one of gymnax's."""
    if hasattr(space, "n"):
        return spaces.Discrete(int(space.n))
    if isinstance(parts := getattr(space, "spaces", None), dict):
        return spaces.Dict({key: _space(part) for key, part in parts.items()})
    if parts:
        return spaces.Tuple(map(_space, parts))
    shape = tuple(np.atleast_1d(np.array(space.shape, int)).tolist())
    low, high = (np.broadcast_to(x, shape).astype(space.dtype) for x in (space.low, space.high))
    return spaces.Box(low, high, dtype=low.dtype.type)
