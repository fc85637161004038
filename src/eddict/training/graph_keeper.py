"""The graph of a learner's replay: kept up while it trains, or made when an agent needs one."""

import copy
import functools
from typing import Any, Self

import jax
import numpy as np

from eddict.exploring.code_graph import CodeGraph, GraphSnapshot
from eddict.exploring.graph_builder import GraphBuilder
from eddict.learning.doom import until_doomed
from eddict.learning.method import Method
from eddict.learning.network import Weights
from eddict.learning.replay import Replay, unroll_bytes
from eddict.learning.unroll import Unroll
from eddict.learning.update import is_finite
from eddict.stateful import State, Stateful
from eddict.training.config import Config

PERIOD = 16  # rounds between additions to the graph
BATCH_UNROLLS, BATCH_BYTES = 1024, 2**27  # the most in one addition
BACKLOG = 8  # additions, over which a replay that the graph has not seen is spread
MAX_STATES, STATE_NUMBERS = 4096, 2**19  # kept with the graph, for goals that are partly given


class GraphKeeper(Stateful):
    saved = {"builder": "_builder", "added": "_added", "weights": "_weights"}

    def __init__(self, config: Config, replay: Replay, weights: Weights) -> None:
        self._config, self._replay, self._weights = config, replay, weights
        self._builder = GraphBuilder(config.env.spaces, config.method.offset_dim)
        self._added = 0  # rows of replay
        self.snapshot: GraphSnapshot | None = None  # for the actors
        self.is_kept = config.explorer.needs_graph

    def keep_up(self, weights: Weights) -> None:
        """Takes in the newest rows, if enough have come."""
        period = min(PERIOD * self._config.actor.envs, self._config.update.replay_size // 2 + 1)
        if self.is_kept and self._replay.added - self._added >= period and is_finite(weights):
            self._add(self._builder, weights, batches=2)
            self._added, self._weights = self._replay.added, weights
            self.snapshot = GraphSnapshot(self._builder.graph, weights)

    def graph(self, weights: Weights) -> CodeGraph | None:
        """With every row so far, and in the codes of these weights. Training is not affected."""
        if not (len(self._replay) and is_finite(weights)):
            return None
        builder = copy.deepcopy(self._builder)
        self._add(builder, weights, BACKLOG)
        return builder.graph._replace(frames=self._sample_states())

    def state(self) -> State:
        return super().state() if self.snapshot else {}

    def restore(self, state: State) -> Self:
        if state:
            super().restore(state)
            self.snapshot = GraphSnapshot(self._builder.graph, self._weights)
        return self

    def _add(self, builder: GraphBuilder, weights: Weights, batches: int) -> None:
        """The rows that the graph lacks, or an even sample of them that fills these batches."""
        replay, spaces, method = self._replay, self._config.env.spaces, self._config.method
        encode = functools.partial(self._config.policy.encode_all, weights)
        size = max(
            min(BATCH_UNROLLS, BATCH_BYTES // (spaces.stack * unroll_bytes(replay.layout))), 1
        )
        first = max(self._added, replay.added - len(replay))
        count = min(replay.added - first, batches * size)
        rows = np.linspace(first, replay.added - 1, count).round().astype(int) % replay.capacity
        if not count:
            builder.refresh(encode)
        for start in range(0, count, size):
            unroll = jax.device_get(replay.rows(rows[start : start + size]))
            episodes = int(unroll.first.sum())
            unroll = until_doomed(self._config.policy.network, weights, unroll)
            windows = np.lib.stride_tricks.sliding_window_view(unroll.frames, spaces.stack, axis=1)
            goal = functools.partial(_goals, method, unroll)
            builder.add(encode, np.moveaxis(windows, -1, 2), unroll.valid, goal, episodes)

    def _sample_states(self) -> np.ndarray | None:
        env, replay = self._config.env, self._replay
        if len(env.interface.observations.entries) < 2:
            return None
        count = min(len(replay), MAX_STATES, STATE_NUMBERS // env.spaces.frame_size)
        rows = np.linspace(0, len(replay) - 1, count).round().astype(int)
        return np.ascontiguousarray(replay.rows(rows).frames[:, -1])


def _goals(method: Method, unroll: Unroll, codes: np.ndarray) -> Any:
    """An option whose offset is unknown is taken to have headed for where it ended."""
    offsets = method.offsets_of(unroll)
    return codes[:, -1] if offsets is None else method.goal(codes[:, 0], offsets)
