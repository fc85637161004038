"""The trained agent that users hold."""

import contextlib
import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eddict import machine
from eddict.acting.dither import GREEDY
from eddict.acting.evaluation import Evaluation
from eddict.acting.evaluator import Evaluator
from eddict.acting.policy import Policy
from eddict.envs.catalog import specify
from eddict.envs.spec import EnvSettings
from eddict.errors import UsageError
from eddict.learning.network import Weights
from eddict.seeds import Stream


@dataclass(frozen=True, eq=False)
class Agent:
    """Weights, and all that is needed to use them. `eddict.train` and `eddict.load` return one."""

    method: str
    env: EnvSettings
    seed: int
    frames: int  # of training
    policy: Policy = field(repr=False)
    weights: Weights = field(repr=False)

    def encode(self, obs: ArrayLike) -> np.ndarray:
        """The code [d] of one observation, or the codes [..., d] of a batch of any size."""
        spaces = self.policy.network.spaces
        batch_shape, frames = spaces.frames_of(obs)
        # Only two batch sizes are ever compiled, and memory does not grow with the input.
        size = 1 if len(frames) == 1 else 32 if spaces.is_image else 512
        padded = np.zeros((size, *frames.shape[1:]), spaces.dtype)
        pieces = []
        for start in range(0, max(len(frames), 1), size):
            chunk = frames[start : start + size]
            padded[: len(chunk)] = chunk
            codes = self.policy.encode(self.weights, padded)
            if codes is None:
                raise UsageError(f"{self.method} learns no map, so it has no codes")
            pieces.append(np.asarray(codes)[: len(chunk), 0])
        return np.concatenate(pieces).reshape(*batch_shape, pieces[0].shape[1])

    def option(self, offset: ArrayLike) -> "Option":
        """The policy that moves the code by `offset`, from the first observation it is given.

        Training offsets lie in the unit ball.
        """
        dim = self.policy.network.method.offset_dim
        if not dim:
            raise UsageError(f"{self.method} has no options that an offset could choose")
        vector = np.array(offset, np.float32)
        if vector.shape != (dim,) or not np.isfinite(vector).all():
            raise UsageError(f"an offset must be {dim} finite numbers, not {offset!r}")
        return Option(self, vector)

    def evaluate(self, episodes: int = 20, seed: int | None = None, workers: int = 0) -> Evaluation:
        """Plays whole episodes. With the default seed, this is the run's final evaluation."""
        seed = self.seed if seed is None else seed
        if episodes < 1:
            raise UsageError(f"episodes must be at least 1, not {episodes}")
        if seed < 0:
            raise UsageError(f"seed must be at least 0, not {seed}")
        spec = specify(dataclasses.asdict(self.env))
        stream = Stream.FINAL_EVALUATOR.of(seed)
        evaluator = Evaluator(spec, self.policy, stream, workers or machine.cores())
        with contextlib.closing(evaluator):
            return evaluator.evaluate(self.weights, episodes)


class Option:
    """`option(obs)` is the next action. Past its K steps it keeps heading for the same goal."""

    def __init__(self, agent: Agent, offset: np.ndarray) -> None:
        self._policy, self._weights = agent.policy, agent.weights
        self._offset = offset[None]
        self.reset()

    @property
    def done(self) -> bool:
        """Whether the option has had its K steps."""
        return self._steps >= self._policy.steps

    def reset(self) -> None:
        """Starts again from the next observation."""
        self._steps = 0
        self._memory: Any = self._policy.network.method.memory(1)

    def __call__(self, obs: ArrayLike) -> int:
        batch_shape, frames = self._policy.network.spaces.frames_of(obs)
        if batch_shape:
            raise UsageError(f"a policy takes one observation, not a batch of {batch_shape}")
        index = np.int32(min(self._steps, max(self._policy.steps - 1, 1)))
        actions, _, self._memory = self._policy.decide(
            self._weights,
            self._memory,
            frames.astype(self._policy.network.spaces.dtype),
            self._offset,
            index,
            np.full(1, GREEDY, np.int32),
        )
        self._steps += 1
        return int(np.asarray(actions)[0])
