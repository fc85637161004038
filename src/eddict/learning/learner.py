"""The learner: it keeps the weights, and updates them at the replay ratio."""

import functools

import jax
import numpy as np

from eddict.learning.network import Network, Weights
from eddict.learning.replay import Replay
from eddict.learning.unroll import Unroll
from eddict.learning.update import LearnerSettings, initialise, update
from eddict.stateful import Stateful


class Learner(Stateful):
    kept = ("_state", "_rng", "updates")

    def __init__(
        self,
        network: Network,
        settings: LearnerSettings,
        layout: Unroll,
        seed: np.random.SeedSequence,
    ) -> None:
        """Compiles for unrolls with the shapes of `layout`, whatever its number of rows."""
        self._settings = settings
        self._rng = np.random.default_rng(seed)
        self.updates = 0
        self.halted = False  # set from another thread, to cut `catch_up` short

        def rows(n: int) -> Unroll:
            return jax.tree.map(lambda x: np.zeros((n, *x.shape[1:]), x.dtype), layout)

        key = jax.random.key(self._rng.integers(2**31), impl="rbg")  # compiles fastest
        self._state = jax.jit(functools.partial(initialise, network, settings))(key, rows(1))
        step = jax.jit(functools.partial(update, network, settings))
        self._update = step.lower(self._state, rows(settings.batch_size)).compile()

    @property
    def weights(self) -> Weights:
        return self._state.weights

    @property
    def average(self) -> Weights:
        return self._state.average

    def is_finite(self) -> bool:
        return all(np.isfinite(x).all() for x in jax.tree.leaves(self._state))

    def catch_up(self, replay: Replay) -> list[dict[str, np.ndarray]]:
        """Makes the updates that the unrolls added so far have earned; returns their metrics."""
        batch_size = self._settings.batch_size
        due = int(replay.added * self._settings.replay_ratio / batch_size)
        history = []
        while self.updates < due and not self.halted:
            self._state, metrics = self._update(self._state, replay.sample(self._rng, batch_size))
            history.append(metrics)
            self.updates += 1
            # Dispatch is asynchronous: stay one update ahead, so that batches do not pile up.
            jax.block_until_ready(history[-2:-1])
        return jax.device_get(history)
