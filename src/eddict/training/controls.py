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
CLEAR = 4  # standard errors between a control and the agent, at which it has played enough
# Unlike lifetime coverage, these do not grow with the number of episodes.
_KEPT = ("episodes", "episodic_coverage", "policy_coverage", "rooms", "return", "episode_steps")


@dataclass(frozen=True)
class _Control(Method):
    """The controls differ only outside compiled code. As equals, they are compiled once."""

    plays: Method = field(compare=False)

    learns = False

    def hold_steps(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return self.plays.hold_steps(rng, shape)


def measure_controls(config: Config, final: Evaluation) -> dict[str, dict[str, Any]]:
    """Each control's figures, from the `final` evaluation's seed. A run of a control needs none."""
    found = {}
    for name in () if config.run.method in CONTROLS else CONTROLS:
        result = _play(config, methods.find(name)[1](), final)
        figures = {key: value for key, value in result.figures().items() if key in _KEPT}
        found[name] = figures | {"standard_errors": standard_errors(result.episodes)}
    return found


def standard_errors(episodes: Sequence[Episode]) -> dict[str, float]:
    """Of the means over episodes, if there are at least two."""
    samples = _samples(episodes).items()
    return {name: _standard_error(values) for name, values in samples if len(values) > 1}


def _samples(episodes: Sequence[Episode]) -> dict[str, list[float]]:
    return {
        "episodic_coverage": [len(episode.cells) for episode in episodes if episode.cells],
        "return": [episode.score for episode in episodes],
    }


def _standard_error(values: list[float]) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values)))


def _is_close(config: Config, *rivals: Sequence[Episode]) -> bool:
    """Whether more episodes could change the verdict."""
    metric = "return" if config.method.reads_reward else "episodic_coverage"
    ours, theirs = (_samples(episodes)[metric] for episodes in rivals)
    if not ours or (config.env.has_policy_coverage and metric != "return"):
        return False
    noise = np.hypot(_standard_error(ours), _standard_error(theirs))
    return bool(abs(np.mean(ours) - np.mean(theirs)) < CLEAR * noise)


def _play(config: Config, method: Method, final: Evaluation) -> Evaluation:
    """At most as many episodes as the agent played."""
    spec, seed, wanted = config.env, config.run.seed, config.run.eval_episodes
    network = Network(NetworkSettings(), _Control(method), LEARNERS["q_lambda"](), spec.spaces)
    policy, batch = Policy(network, spec.option_steps), ENVS if spec.jax_env else EPISODES
    batch, stream = min(batch, wanted), Stream.FINAL_EVALUATOR.of(seed)
    with closing(Evaluator(spec, policy, stream, config.workers, batch, copies=batch)) as evaluator:
        result = evaluator.evaluate(None)
        episodes = list(result.episodes)
        while len(episodes) + batch <= wanted and _is_close(config, final.episodes, episodes):
            episodes += evaluator.evaluate(None).episodes
    paths = play_skills(spec, policy, None, Stream.SKILLS.of(seed), config.workers)
    return replace(result, episodes=episodes, paths=paths)
