"""What random actions achieve on a run's environment, for its verdict to rest on."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eddict import methods
from eddict.acting.evaluation import Episode, Evaluation
from eddict.acting.evaluator import ENVS, Evaluator
from eddict.acting.policy import Policy
from eddict.acting.skills import play_skills
from eddict.learning.learners import LEARNERS
from eddict.learning.method import Method
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.reporting.published import CONTROLS
from eddict.seeds import Stream
from eddict.training.config import Config

EPISODES = 4  # at a time, where each costs an emulator; a JAX environment plays `ENVS` anyway
STEPS = 3000  # a control that has played as many starts no more episodes
# Unlike lifetime coverage, these do not grow with the number of episodes.
_KEPT = ("episodes", "episodic_coverage", "policy_coverage", "rooms", "return", "episode_steps")


@dataclass(frozen=True)
class _Control(Method):
    """The controls differ only outside compiled code. As equals, they are compiled once."""

    plays: Method = field(compare=False)

    learns = False

    def hold_steps(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return self.plays.hold_steps(rng, shape)


def measure_controls(config: Config) -> dict[str, dict[str, Any]]:
    """Each control's figures, from the final evaluation's seed. A run of a control needs none."""
    found = {}
    for name in () if config.run.method in CONTROLS else CONTROLS:
        result = _play(config, methods.find(name)[1]())
        figures = {key: value for key, value in result.figures().items() if key in _KEPT}
        found[name] = figures | {"standard_errors": standard_errors(result.episodes)}
    return found


def standard_errors(episodes: Sequence[Episode]) -> dict[str, float]:
    """Of the means over episodes, if there are at least two."""
    samples = {
        "episodic_coverage": [len(episode.cells) for episode in episodes if episode.cells],
        "return": [episode.score for episode in episodes],
    }
    return {
        name: float(np.std(values, ddof=1) / np.sqrt(len(values)))
        for name, values in samples.items()
        if len(values) > 1
    }


def _play(config: Config, method: Method) -> Evaluation:
    spec, seed, wanted = config.env, config.run.seed, config.run.eval_episodes
    network = Network(NetworkSettings(), _Control(method), LEARNERS["q_lambda"](), spec.spaces)
    policy, batch = Policy(network, spec.option_steps), ENVS if spec.jax_env else EPISODES
    batch, stream = min(batch, wanted), Stream.FINAL_EVALUATOR.of(seed)
    episodes: list[Episode] = []
    with closing(Evaluator(spec, policy, stream, config.workers, batch, copies=batch)) as evaluator:
        while len(episodes) + batch <= wanted and sum(e.steps for e in episodes) < STEPS:
            result = evaluator.evaluate(None)
            episodes += result.episodes
    paths = play_skills(spec, policy, None, Stream.SKILLS.of(seed), config.workers)
    return replace(result, episodes=episodes, paths=paths)
