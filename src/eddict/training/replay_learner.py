"""One network in training: its weights and its replay, and updates at the replay ratio."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from eddict import user_code
from eddict.learning.network import Weights
from eddict.learning.replay import Replay
from eddict.learning.successes import Successes
from eddict.learning.unroll import Unroll
from eddict.learning.update import initialise, is_finite, update
from eddict.stateful import Stateful
from eddict.training.config import Config
from eddict.training.graph_keeper import GraphKeeper


class ReplayLearner(Stateful):
    saved = {
        "state": "_state",
        "rng": "_rng",
        "updates": "updates",
        "replay": "replay",
        "graph": "keeper",
        "successes": "_successes",
    }

    def __init__(self, config: Config, capacity: int, seed: np.random.SeedSequence) -> None:
        """Compiles the update."""
        network, settings = config.policy.network, config.update
        self.config, self._rng = config, np.random.default_rng(seed)
        self.replay = Replay(config.policy.layout(), capacity, settings.replay_on == "device")
        favours = settings.success_share and config.method.reads_reward
        self._successes = Successes(config.actor.envs, settings.replay_size) if favours else None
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
        has_graph = config.method.offset_dim
        self.keeper = GraphKeeper(config, self.replay, self.average) if has_graph else None

    @property
    def weights(self) -> Weights:
        return self._state.weights

    @property
    def average(self) -> Weights:
        return self._state.average

    def is_finite(self) -> bool:
        return is_finite(self._state)

    def catch_up(self) -> list[dict[str, np.ndarray]]:
        """Makes the updates that the unrolls added so far have earned; returns their metrics."""
        replay, batch_size = self.replay, self.config.update.batch_size
        due = int(replay.added * self.config.update.replay_ratio / batch_size)
        successes = self._successes.since(replay.added - len(replay)) if self._successes else ()
        favoured, history = round(self.config.update.success_share * batch_size), []
        while self.updates < due and not self.halted:
            rows = self._rng.integers(len(replay), size=batch_size)
            if len(successes):
                rows[:favoured] = self._rng.choice(successes, favoured) % replay.capacity
            self._state, metrics = self._update(self._state, replay.rows(rows))
            history.append(metrics)
            self.updates += 1
            # Dispatch is asynchronous: stay one update ahead, so that batches do not pile up.
            jax.block_until_ready(history[-2:-1])
        if self.keeper and not self.halted:
            self.keeper.keep_up(self.average)
        return jax.device_get(history)

    def remember(self, unroll: Unroll, rows: np.ndarray, envs: np.ndarray) -> None:
        """Keeps only what the method may see: above all, no reward unless it `reads_reward`."""
        if self._successes and unroll.feedback:
            numbers, paid = self.replay.added + np.arange(rows.sum()), unroll.feedback.reward > 0
            self._successes.add(numbers, envs[rows], unroll.first[rows], paid[rows].any(1))
        unseen = {name: None for name, part in self.replay.layout._asdict().items() if part is None}
        unroll = unroll._replace(**unseen)
        self.replay.add(unroll if rows.all() else jax.tree.map(lambda x: x[rows], unroll))
