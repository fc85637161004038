"""`steering`: how much of the way to a reachable goal an option goes, in true position.

One environment plays everything. A single random walk supplies the starts and the goals, and also
shows which goals a lost life follows. The options then take turns in it through saved states, so
that the policy sees them all as one batch.
"""

import copy
import functools
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from eddict.acting.policy import Policy, PolicyInput
from eddict.envs.actions import obey_mask
from eddict.envs.screens import room_of
from eddict.envs.spec import EnvSpec
from eddict.envs.workers.link import remote
from eddict.learning.network import Weights

TRIALS = 100
MIN_TRIALS = 20  # with fewer there is no figure
# Where most attempts end in death, half the trials will do once `USUAL_ATTEMPTS` are spent.
USUAL_ATTEMPTS = 400
MAX_ATTEMPTS = 1000
REST_STEPS = 4  # for which the joystick is released at a goal
MAX_MISS = 2.0  # times the distance at the start


class Moment(NamedTuple):
    """What the policy sees at one step, and what only the evaluator does."""

    frames: np.ndarray  # [stack, ...]
    position: np.ndarray  # [P]
    room: int
    lives: int
    ended: bool
    allowed: np.ndarray  # bool [actions]

    def distance(self, other: "Moment") -> float:
        """Infinite between rooms."""
        apart = float(np.linalg.norm(self.position - other.position))
        return apart if self.room == other.room else np.inf


class Trial(NamedTuple):
    state: Any  # the environment's, at the start
    start: Moment
    goal: Moment


class Game:
    """An environment that stacks its frames, and can go back to a moment."""

    def __init__(self, spec: EnvSpec, env: Any, seed: int) -> None:
        self._spec, self._env = spec, env
        self._rng = np.random.default_rng(seed)
        self._all = np.ones(spec.spaces.num_actions, bool)
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        frame, info = self._env.reset(seed=seed)
        self.now = self._moment([frame] * self._spec.spaces.stack, info, ended=False)

    def step(self, action: int | list[float]) -> None:
        """An action that the environment forbids is replaced at random."""
        if isinstance(action, int) and not self.now.allowed[action]:
            action = int(obey_mask(action, self.now.allowed, self._rng))
        frame, _, terminated, truncated, info = self._env.step(action)
        self.now = self._moment([*self.now.frames[1:], frame], info, terminated or truncated)

    def save(self) -> Any:
        return copy.deepcopy(self._env.save_state())  # it may share memory with the game

    def load(self, state: Any, moment: Moment) -> None:
        self._env.load_state(copy.deepcopy(state))
        self.now = moment

    def _moment(self, frames: Sequence[np.ndarray], info: dict[str, Any], ended: bool) -> Moment:
        return Moment(
            np.stack([frame.reshape(self._spec.spaces.frame_shape) for frame in frames]),
            np.array(info["position"], np.float64),
            int(room_of(self._spec, np.ravel(info["cells"]))[-1]),
            info.get("lives", 0),
            bool(ended),
            info.get("allowed", self._all),
        )


class Walk:
    """Random play, in attempts at a goal. Each starts where the last one stopped."""

    def __init__(self, game: Game, spec: EnvSpec, steps: int, rng: np.random.Generator) -> None:
        self._game, self._steps, self._rng = game, steps, rng
        self._num_actions, self._rules = spec.spaces.num_actions, spec.simulator.goals
        self._clock = 0
        # Goals, each with the step by which a life lost there would have shown.
        self._pending: deque[tuple[int, Trial]] = deque()
        self._trials: list[Trial] = []

    def trials(self) -> list[Trial]:
        """At most `TRIALS`."""
        is_fresh = True  # a first state, or the aftermath of a lost life, is no start
        for attempt in range(MAX_ATTEMPTS):
            if len(self._trials) >= (TRIALS if attempt < USUAL_ATTEMPTS else TRIALS / 2):
                break
            if self._game.now.ended:
                self._game.reset()
                # A random length, so that short episodes have room for an option afterwards.
                is_fresh = not self._play(self._held_actions()[self._rng.integers(self._steps) :])
            else:
                is_fresh = not (self._play(self._held_actions()) if is_fresh else self._attempt())
        return self._trials[:TRIALS]

    def _attempt(self) -> bool:
        """Returns whether the agent survived it."""
        game, rules = self._game, self._rules
        state, start = game.save(), game.now
        if not self._play(self._held_actions()):
            return False
        goal = game.now
        if not rules.min_distance <= goal.distance(start) < np.inf:
            return True
        for action in [] if rules.rest_action is None else [rules.rest_action] * REST_STEPS:
            if not self._play([action]):
                return False
            # Any tighter bound would leave no goal in Private Eye, whose car never stops rolling.
            if game.now.distance(goal) >= rules.min_distance:
                return True
        self._pending.append((self._clock + rules.death_steps, Trial(state, start, goal)))
        return True

    def _held_actions(self) -> list[int]:
        """Two, which split an option's steps at random."""
        first, second = self._rng.integers(self._num_actions, size=2).tolist()
        split = int(self._rng.integers(1, max(self._steps, 2)))
        return [first] * split + [second] * (self._steps - split)

    def _play(self, actions: list[int]) -> bool:
        """Stops and returns False at a lost life or the end of the episode."""
        game, pending = self._game, self._pending
        for action in actions:
            while pending and pending[0][0] <= self._clock:
                self._trials.append(pending.popleft()[1])
            lives = game.now.lives
            game.step(action)
            self._clock += 1
            if game.now.ended or game.now.lives < lives:
                pending.clear()
                return False
        return True


def pursue(game: Game, policy: Policy, weights: Weights, trials: list[Trial]) -> list[Moment]:
    """Where `option(encode(goal) - encode(start))` ends, from the start of each trial."""

    def batch(moments: Sequence[Moment]) -> np.ndarray:
        """Padded, so that only one size is ever compiled."""
        frames = np.stack([moment.frames for moment in moments])
        return np.resize(frames, (TRIALS, *frames.shape[1:]))

    def encode(moments: Sequence[Moment]) -> np.ndarray:
        return np.asarray(policy.encode(weights, batch(moments)))[:, 0]

    states, moments = [trial.state for trial in trials], [trial.start for trial in trials]
    offsets = encode([trial.goal for trial in trials]) - encode(moments)
    memory = policy.network.method.memory(TRIALS)
    for t in range(policy.steps):
        allowed = np.resize([m.allowed for m in moments], (TRIALS, len(moments[0].allowed)))
        given = PolicyInput(offsets, t == 0, t, allowed=allowed)
        actions, _, memory = policy.decide(weights, memory, batch(moments), given)
        for i, action in enumerate(np.asarray(actions)[: len(trials)].tolist()):
            if not moments[i].ended:
                game.load(states[i], moments[i])
                game.step(action)
                states[i], moments[i] = game.save(), game.now
    return moments


def share_closed(at_start: np.ndarray, left: np.ndarray) -> float:
    """1 - Σ min(left, 2 at_start) / Σ at_start, for [n] distances to the goals."""
    return float(1 - np.minimum(left, MAX_MISS * at_start).sum() / at_start.sum())


def measure_steering(
    spec: EnvSpec, policy: Policy, weights: Weights, seed: np.random.SeedSequence
) -> float | None:
    """None without offsets, a position or a state that can be saved, or with too few goals."""
    simulator = spec.simulator
    if not (policy.network.method.offset_dim and simulator.position_size and simulator.can_save):
        return None
    rng = np.random.default_rng(seed)
    make = functools.partial(simulator.make, truth=True)
    with remote(make, spec.settings.env_timeout) if spec.needs_worker else make() as env:
        game = Game(spec, env, seed=int(rng.integers(2**31)))
        trials = Walk(game, spec, policy.steps, rng).trials()
        if len(trials) < MIN_TRIALS:
            return None
        ends = pursue(game, policy, weights, trials)
    at_start = [trial.start.distance(trial.goal) for trial in trials]
    left = [end.distance(trial.goal) for end, trial in zip(ends, trials, strict=True)]
    return share_closed(np.array(at_start), np.array(left))
