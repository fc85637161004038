"""One network in training, with its own optimiser and replay."""

import math

import jax
import numpy as np

from eddict.acting.graph import CodeGraph
from eddict.learning.learner import Learner
from eddict.learning.replay import Replay
from eddict.learning.unroll import Unroll
from eddict.runs.config import Config
from eddict.stateful import Stateful

GRAPH_UNROLLS = 8192


class Role(Stateful):
    kept = ("learner", "replay")

    def __init__(self, config: Config, capacity: int, seed: np.random.SeedSequence) -> None:
        self.config = config
        self._layout = config.policy.layout()
        self.learner = Learner(config.policy.network, config.learner, self._layout, seed)
        self.replay = Replay(self._layout, capacity, config.learner.replay_on == "device")

    def remember(self, unroll: Unroll, rows: np.ndarray) -> None:
        """Keeps only what the method may see: above all, no reward unless it `reads_reward`."""
        unseen = {name: None for name, part in self._layout._asdict().items() if part is None}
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
        codes = [np.asarray(policy.encode(self.learner.average, x)) for x in frames]
        return CodeGraph.of(np.concatenate(codes))
