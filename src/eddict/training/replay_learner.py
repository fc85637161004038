"""One network in training: its weights and its replay, and updates at the replay ratio."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from eddict import user_code
from eddict.exploring.graph import CodeGraph
from eddict.learning.network import Weights
from eddict.learning.replay import Replay
from eddict.learning.unroll import Unroll
from eddict.learning.update import initialise, update
from eddict.stateful import Stateful
from eddict.training.config import Config

GRAPH_UNROLLS = 8192
MAX_STATES, STATE_NUMBERS = 4096, 2**19  # kept with the graph, for goals that are partly given


class ReplayLearner(Stateful):
    saved = {"state": "_state", "rng": "_rng", "updates": "updates", "replay": "replay"}

    def __init__(self, config: Config, capacity: int, seed: np.random.SeedSequence) -> None:
        """Compiles the update."""
        network, settings = config.policy.network, config.update
        self.config, self._rng = config, np.random.default_rng(seed)
        self.replay = Replay(config.policy.layout(), capacity, settings.replay_on == "device")
        self.updates = 0
        self.halted = False  # set from another thread, to cut `catch_up` short

        def rows(n: int) -> Unroll:
            return jax.tree.map(lambda x: np.zeros((n, *x.shape[1:]), x.dtype), self.replay.layout)

        def jit(function: Callable[..., Any]) -> Any:
            """JAX traces a function once. A user's method may call code that has changed since."""
            is_users = user_code.is_code(config.run.method)
            return jax.jit(
                functools.partial(function) if is_users else function, static_argnums=(0, 1)
            )

        key = jax.random.key(self._rng.integers(2**31), impl="rbg")  # compiles fastest
        self._state = jit(initialise)(network, settings, key, rows(1))
        step = jit(update).lower(network, settings, self._state, rows(settings.batch_size))
        self._update = step.compile()

    @property
    def weights(self) -> Weights:
        return self._state.weights

    @property
    def average(self) -> Weights:
        return self._state.average

    def is_finite(self) -> bool:
        return all(np.isfinite(x).all() for x in jax.tree.leaves(self._state))

    def catch_up(self) -> list[dict[str, np.ndarray]]:
        """Makes the updates that the unrolls added so far have earned; returns their metrics."""
        replay, batch_size = self.replay, self.config.update.batch_size
        due = int(replay.added * self.config.update.replay_ratio / batch_size)
        history = []
        while self.updates < due and not self.halted:
            self._state, metrics = self._update(self._state, replay.sample(self._rng, batch_size))
            history.append(metrics)
            self.updates += 1
            # Dispatch is asynchronous: stay one update ahead, so that batches do not pile up.
            jax.block_until_ready(history[-2:-1])
        return jax.device_get(history)

    def remember(self, unroll: Unroll, rows: np.ndarray) -> None:
        """Keeps only what the method may see: above all, no reward unless it `reads_reward`."""
        unseen = {name: None for name, part in self.replay.layout._asdict().items() if part is None}
        unroll = unroll._replace(**unseen)
        self.replay.add(unroll if rows.all() else jax.tree.map(lambda x: x[rows], unroll))

    def graph(self) -> CodeGraph | None:
        """Codes drift in training, so the graph is made last, from replay and the final map."""
        if not (len(self.replay) and self.config.method.offset_dim):
            return None
        policy, size = self.config.policy, self.config.actor.envs
        batches = math.ceil(min(len(self.replay), GRAPH_UNROLLS) / size)
        rows = np.linspace(0, len(self.replay) - 1, batches * size).round().astype(int)
        frames = (self.replay.rows(batch).frames for batch in rows.reshape(batches, size))
        codes = [np.asarray(policy.encode(self.average, x)) for x in frames]
        return CodeGraph.of(np.concatenate(codes))._replace(frames=self._sample_states())

    def _sample_states(self) -> np.ndarray | None:
        if len(self.config.env.interface.observations.entries) < 2:
            return None
        count = min(
            len(self.replay), MAX_STATES, STATE_NUMBERS // self.config.env.spaces.frame_size
        )
        rows = np.linspace(0, len(self.replay) - 1, count).round().astype(int)
        return np.ascontiguousarray(self.replay.rows(rows).frames[:, -1])
