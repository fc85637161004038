"""The actor: it plays one option in each of its environments at a time."""

import functools
from dataclasses import dataclass

import numpy as np

from eddict.acting.driver import Driver, Rollout
from eddict.acting.options import Exploration, OptionLoop
from eddict.acting.policy import Policy
from eddict.acting.pool_driver import PoolDriver
from eddict.acting.scan_driver import ScanDriver
from eddict.envs.spec import EnvSpec
from eddict.exploring.code_graph import GraphSnapshot
from eddict.learning.network import Weights
from eddict.settings import setting
from eddict.stateful import Stateful


@dataclass(frozen=True)
class ActorSettings:
    """The actor."""

    envs: int = setting(32, "environments played at once", 1, 65_536)
    option_steps: int = setting(20, "K, the steps in an option and in an unroll", 1, 1000)
    epsilon: float = setting(0.4, "chance of a random action in the first environment", 0, 1)
    epsilon_exponent: float = setting(5.0, low=1)  # the last environment has ε to this power
    # Steps between fetches of weights, rounded up to unrolls.
    weight_period: int = setting(1, low=1)
    explore: str = setting(
        "uniform", "how skills are chosen: a name from `eddict list`, or module:Class"
    )
    skill_persistence: float = setting(0.0, "chance that an option keeps the last skill", 0, 1)
    max_stalls: int = setting(
        0, "stalled options in a row that end an episode of training; 0: none", 0
    )
    frontier_share: float = setting(
        0.5, "chance that the explorer chooses an option of training, between trips", 0, 0.95
    )


class Actor(Stateful):
    saved = {"options": "_options", "driver": "_driver", "ended": "_ended"}

    def __init__(
        self,
        spec: EnvSpec,
        policy: Policy,
        exploration: Exploration,
        seed: np.random.SeedSequence,
        workers: int,
        truth: bool = False,
        used: np.ndarray | bool = True,
    ) -> None:
        """One environment for each ε of the `exploration`. Only those `used` may ever play."""
        (env_seed, own_seed), n = seed.spawn(2), len(exploration.epsilons)
        rng = np.random.default_rng(own_seed)
        self._options = OptionLoop(policy, exploration, rng)
        self._spare_loop = functools.partial(OptionLoop, policy, Exploration(exploration.epsilons))
        wants_codes = truth or self._options.needs_codes
        self._driver: Driver = (
            ScanDriver(spec.jax_env, policy, n, env_seed, truth, wants_codes)
            if spec.jax_env
            else PoolDriver(spec, policy, n, env_seed, truth, workers, wants_codes, rng, used)
        )
        self._ended = np.ones(n, bool)

    def warm_up(self, weights: Weights) -> None:
        """Compiles, and changes nothing."""
        plan = self._spare_loop(np.random.default_rng(0)).begin(self._ended, self._ended)
        self._driver.warm_up(weights, plan)

    def play(
        self,
        weights: Weights,
        restart: np.ndarray,
        live: np.ndarray,
        snapshot: GraphSnapshot | None = None,
    ) -> Rollout:
        """One unroll in the [N] `live` environments, from a new episode where `restart` says."""
        plan = self._options.begin(restart, live)
        rollout = self._driver.play(weights, plan)
        self._ended = rollout.ended
        if rollout.codes is not None:
            self._options.end(plan, rollout.codes, rollout.unroll.frames, snapshot)
        return rollout._replace(unroll=rollout.unroll._replace(steered=plan.steered, first=restart))

    def collect(self, weights: Weights, snapshot: GraphSnapshot | None = None) -> Rollout:
        """One unroll in every environment, from a new episode wherever the last is over."""
        restart = self._ended | self._options.stuck
        return self.play(weights, restart, np.ones_like(restart), snapshot)

    def close(self) -> None:
        self._driver.close()
