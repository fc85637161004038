"""A user's `JaxEnv`, held to its protocol, with a state that can be scanned over and saved."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces

from eddict.envs.external.jax import libraries
from eddict.envs.jax.protocol import JaxEnv
from eddict.errors import UsageError

PARTS = ("observation_space", "action_space", "reset", "step", "observe")
_N = 3  # copies in the check; few other axes have this size

Leaves = list[jax.Array]


def is_jax_env(made: Any) -> bool:
    """By its attributes alone."""
    env = made[0] if isinstance(made, tuple) and made else made
    return any(hasattr(env, name) for name in ("step_env", "observe")) or _is_brax(env)


def as_jax_env(made: Any) -> JaxEnv:
    """From a `JaxEnv`, from one of gymnax's, with or without its parameters, or from Brax's."""
    env, *params = made if isinstance(made, tuple) else (made,)
    if hasattr(env, "step_env"):
        return libraries.Gymnax(env, *params)
    return libraries.Brax(env) if _is_brax(env) else env


class Checked:
    """The same functions, of a state that is a list of plain arrays whose types never change."""

    def __init__(self, name: str, env: JaxEnv) -> None:
        """It traces the environment, and computes nothing."""
        self.env, self._name = env, name
        for part in PARTS:
            self._require(hasattr(env, part), f"it has no {part}")
        for part in PARTS[:2]:
            self._require(
                isinstance(getattr(env, part), spaces.Space), f"{part} must be Gymnasium's"
            )
        key, space = jax.random.key(0), env.action_space
        dtype = jax.dtypes.canonicalize_dtype(space.dtype)
        actions = jax.ShapeDtypeStruct((_N, *(space.shape or ())), dtype)
        first = jax.eval_shape(lambda: env.reset(key, _N))
        stepped = jax.eval_shape(env.step, key, first, actions)
        self._require(
            isinstance(stepped, tuple) and [np.shape(x) for x in stepped[1:]] == [(_N,)] * 3,
            "step must give the state, and n rewards, n terminations and n truncations",
        )
        trees: list[Any] = [*map(jax.tree.structure, (first, stepped[0]))]
        self._tree = trees[0]
        before, after = map(jax.tree.leaves, (first, stepped[0]))
        self._require(
            trees[0] == trees[1] and [x.shape for x in before] == [x.shape for x in after],
            "step must give a state of the same structure and shapes as reset's",
        )
        self._require(
            all(x.shape[:1] == (_N,) for x in before), "each array of a state must have n rows"
        )
        # A reset may give 0 where a step gives floats, and later steps may pass those on.
        for _ in after:
            self._dtypes = [x.dtype for x in jax.tree.leaves(stepped[0])]
            if self._dtypes == [x.dtype for x in jax.tree.leaves(first)]:
                break
            first, stepped = stepped[0], jax.eval_shape(env.step, key, stepped[0], actions)

    def reset(self, key: jax.Array, n: int) -> Leaves:
        return self._flatten(self.env.reset(key, n))

    def step(self, key: jax.Array, state: Leaves, actions: Any) -> tuple[Leaves, Any, Any, Any]:
        after, reward, terminated, truncated = self.env.step(key, self._unflatten(state), actions)
        ends = terminated.astype(bool), truncated.astype(bool)
        return self._flatten(after), reward.astype(jnp.float32), *ends

    def observe(self, state: Leaves) -> Any:
        return self.env.observe(self._unflatten(state))

    def info(self, state: Leaves) -> dict[str, Any]:
        return self.env.info(self._unflatten(state)) if hasattr(self.env, "info") else {}

    def _flatten(self, state: Any) -> Leaves:
        return [
            jax.random.key_data(x) if _is_key(dtype) else jnp.asarray(x, dtype)
            for x, dtype in zip(jax.tree.leaves(state), self._dtypes, strict=True)
        ]

    def _unflatten(self, state: Leaves) -> Any:
        return self._tree.unflatten(
            jax.random.wrap_key_data(x) if _is_key(dtype) else x
            for x, dtype in zip(state, self._dtypes, strict=True)
        )

    def _require(self, holds: bool, problem: str) -> None:
        if not holds:
            raise UsageError(f"{self._name} breaks the protocol of JaxEnv: {problem}")


def _is_key(dtype: Any) -> bool:
    return jnp.issubdtype(dtype, jax.dtypes.prng_key)


def _is_brax(env: Any) -> bool:
    return all(hasattr(type(env), name) for name in ("action_size", "backend"))
