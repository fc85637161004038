"""The evaluator that plays while a run trains."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple, Self

from eddict.acting.evaluator import Evaluator
from eddict.acting.skills import play_skills
from eddict.exploring.code_graph import GraphSnapshot
from eddict.exploring.uniform import Uniform
from eddict.learning.network import Weights
from eddict.seeds import Stream
from eddict.stateful import State, Stateful, dump, parse
from eddict.training.config import Config

EPISODES = 4
SKILL_ROUNDS = 50  # about what `policy_coverage` costs, in rounds of the evaluator


class Request(NamedTuple):
    weights: Weights
    frames: int  # of training
    max_rounds: int
    snapshot: GraphSnapshot | None = None


class Result(NamedTuple):
    frames: int  # of the request
    rounds: int
    figures: dict[str, Any]
    cells: set[int] | None


class PeriodicEvaluator(Stateful, ABC):
    @abstractmethod
    def evaluate(self, request: Request) -> Result | None:
        """One that works elsewhere gives None, and ignores requests, until it has a result."""

    @abstractmethod
    def close(self) -> None: ...


class LocalEvaluator(PeriodicEvaluator):
    """Evaluates in this process, and starts its environments only when first asked."""

    saved = {"at_rest": "_at_rest", "copies": "_copies"}

    def __init__(self, config: Config) -> None:
        self._config = config
        self._evaluator: Evaluator | None = None
        self._copies = config.run.eval_episodes
        self._at_rest = b""  # the evaluator after its last result; it may be stopped midway

    def evaluate(self, request: Request) -> Result:
        config = self._config
        if self._evaluator is None:
            seed = Stream.EVALUATOR.of(config.run.seed)
            explorer = config.explorer if config.method.offset_dim else Uniform
            self._evaluator = Evaluator(
                config.env, config.policy, seed, config.workers, EPISODES, explorer, self._copies
            )
            if self._at_rest:
                self._evaluator.restore(parse(self._at_rest))
        result = self._evaluator.evaluate(request.weights, request.max_rounds, request.snapshot)
        stream = Stream.SKILLS.of(config.run.seed, request.frames)
        paths = play_skills(config.env, config.policy, request.weights, stream, config.workers)
        result = replace(result, paths=paths, rounds=result.rounds + SKILL_ROUNDS * bool(paths))
        self._at_rest = dump(self._evaluator.state())
        return Result(request.frames, result.rounds, result.figures(), result.cells)

    def restore(self, state: State) -> Self:
        """A saved evaluator fits only as many environments as it had."""
        return super().restore(state) if state.get("at_rest") else self

    def close(self) -> None:
        if self._evaluator:
            self._evaluator.close()
