"""The complete settings of a run."""

import functools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import jax

from eddict import machine, versions
from eddict.acting.actor import ActorSettings
from eddict.acting.mixture import Mixture
from eddict.acting.policy import Policy
from eddict.agent import EPISODES, SEED, Agent
from eddict.envs.spec import EnvSettings, EnvSpec
from eddict.exploring.explorer import Explorer
from eddict.learning.learners import Learner
from eddict.learning.method import Method
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.learning.update import UpdateSettings
from eddict.settings import setting


@dataclass(frozen=True)
class RunSettings:
    """The run."""

    method: str = setting("eddict", "what to learn; see `eddict list`")
    learner: Literal["auto", "q_lambda", "actor_critic"] = setting(
        "auto", "how to learn it; auto is actor_critic for real-valued actions"
    )
    preset: Literal["fast", "paper"] = setting("fast", "our best settings, or the published ones")
    seed: int = setting(0, SEED.help, SEED.low)
    frames: int = setting(0, "emulator frames on Atari, steps elsewhere; 0 is no limit", 0)
    minutes: float = setting(0.0, "training time; 0 is no limit", 0, 1e7)
    eval_every: int = setting(0, "frames between evaluations during training; 0 is never", 0)
    eval_episodes: int = setting(Agent.eval_episodes, EPISODES.help, EPISODES.low, EPISODES.high)
    log_every: int = setting(20_000, "frames between lines of metrics", 1)
    workers: int = setting(0, "processes that step emulators; 0 is one a core", 0, 1024)
    memory: int = setting(0, "bytes that the run may use, such as 8GB; 0 is all that is free", 0)
    checkpoint_minutes: float = setting(0.0, "minutes between saves; 0 is as often as is cheap", 0)
    cluster: str = setting("", "act on Ray: local (start one here), auto (find one) or an address")
    actors: int = setting(0, "with cluster: Ray actors that share the envs; 0 is one a core", 0)


GROUPS = (RunSettings, EnvSettings, NetworkSettings, ActorSettings, UpdateSettings)
SAVED_GUIDE = "guide_agent"  # among the versions


@dataclass(frozen=True)
class Config:
    run: RunSettings
    env: EnvSpec
    network: NetworkSettings
    actor: ActorSettings
    update: UpdateSettings
    method: Method
    learner: Learner
    explorer: type[Explorer]
    defaults: Mapping[str, object]  # what the preset and the machine suggested
    guide: "Config | Agent | None" = None  # the method's guide: one to train, or a trained one

    @property
    def policy(self) -> Policy:
        network = Network(self.network, self.method, self.learner, self.env.spaces)
        return Policy(network, self.actor.option_steps)

    @property
    def trained(self) -> "list[Config]":
        """A config for each network that the run trains."""
        guide = [self.guide] if isinstance(self.guide, Config) else []
        return [self, *guide] if self.method.learns else []

    @property
    def behaviour_policy(self) -> Policy:
        """The policy that plays in training."""
        if not (self.guide and self.method.guide):
            return self.policy
        guide = self.guide.policy
        return Mixture(guide.network, guide.steps, self.policy, self.method.guide.share)

    @property
    def workers(self) -> int:
        return self.run.workers or machine.cores()

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        """Of the libraries, the method, the environment and a saved guide."""
        found = versions.of(
            [*versions.CORE, type(self.method).__module__, self.explorer.__module__]
        )
        if isinstance(self.guide, Agent):
            weights = b"".join(x.tobytes() for x in jax.tree.leaves(self.guide.weights))
            found[SAVED_GUIDE] = f"weights {zlib.crc32(weights):08x}"
        return found | dict(self.env.versions)

    def values(self) -> dict[str, Any]:
        """Every setting, in the form that `configure` takes."""
        shared = (self.run, self.env.settings, self.network, self.actor, self.update)
        groups = [vars(group) for group in (*shared, self.learner, self.method)]
        values = {name: value for group in groups for name, value in group.items()}
        return self.guide.values() | values if isinstance(self.guide, Config) else values
