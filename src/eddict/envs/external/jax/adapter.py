"""A user's `JaxEnv`, made to look like ours: frames, plain actions and a time limit."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.external.adapter import PositionReader
from eddict.envs.external.jax.checked import Checked, Leaves
from eddict.envs.external.jax.single import SingleEnv
from eddict.envs.interface import Interface
from eddict.envs.jax.conversion import to_actions, to_frames
from eddict.envs.spec import GroundTruth


class State(NamedTuple):
    own: Leaves
    clock: jax.Array  # int [N]: steps into the episode


def _finite(array: Any) -> np.ndarray:
    """The driver names a simulation that blows up, which an error in a callback could not."""
    return np.nan_to_num(np.asarray(array), posinf=0, neginf=0)


@dataclass(frozen=True, eq=False)
class JaxAdapter:
    """A `ScanEnv`."""

    env: Checked
    interface: Interface
    episode_steps: int
    reader: PositionReader | None
    position_size: int

    def reset(self, key: jax.Array, n: int) -> State:
        return State(self.env.reset(key, n), jnp.zeros(n, jnp.int32))

    def step(self, key: jax.Array, state: State, actions: Any) -> tuple[State, Any, Any, Any]:
        actions = to_actions(self.interface.actions, actions)
        own, reward, terminated, truncated = self.env.step(key, state.own, actions)
        state = State(own, state.clock + 1)
        return state, reward, terminated, truncated | (state.clock >= self.episode_steps)

    def observe(self, state: State) -> jax.Array:
        observations = self.interface.observations
        frames = to_frames(observations, self.env.observe(state.own))
        return frames.astype(observations.dtype).reshape(-1, *observations.shape)

    def ground_truth(self, state: State) -> GroundTruth | None:
        """Read on the host, so that a user's function for the position need not be JAX."""
        if not self.reader:
            return None
        n = len(state.clock)
        shapes = jnp.zeros((n, 1), jnp.int32), jnp.zeros((n, self.position_size))
        seen = self.env.observe(state.own), self.env.info(state.own)
        cells, position = jax.pure_callback(self._read, shapes, n, seen)
        return GroundTruth(cells, position, position[:, :0])

    def _read(self, n: int, seen: Any) -> tuple[np.ndarray, np.ndarray]:
        assert self.reader
        env, (leaves, tree) = SingleEnv(self.env), jax.tree.flatten(jax.tree.map(_finite, seen))
        found = [
            self.reader(env, *jax.tree.unflatten(tree, [x[i] for x in leaves]))
            for i in range(int(n))
        ]
        cells = np.array([[one["cells"] % 2**31] for one in found], np.int32)
        return cells, np.array([one["position"] for one in found], np.float32)
