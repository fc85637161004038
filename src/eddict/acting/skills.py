"""Skills as users name them, and `policy_coverage`: how much ground a sample of them covers."""

from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.options import Exploration
from eddict.acting.policy import Policy
from eddict.envs.spec import EnvSpec
from eddict.errors import UsageError
from eddict.learning.method import Method
from eddict.learning.network import Weights

EPISODES = 48


class SkillPaths(NamedTuple):
    """One episode for each skill."""

    coverage: int  # the distinct cells in all of them
    positions: np.ndarray  # [episodes, steps, P]


def skill_size(method: Method) -> int:
    """Of a skill as the method draws it; 0 if it has none."""
    return int(method.draw(np.random.default_rng(0), 1).shape[1])


def sample_skills(method: Method, rng: np.random.Generator, n: int) -> np.ndarray:
    """[n] indices, of which none repeats before all have come, or [n, d] unit directions."""
    if method.num_skills:
        return np.resize(rng.permutation(method.num_skills), n)
    normal = rng.standard_normal((n, skill_size(method)), np.float32)
    return normal / np.linalg.norm(normal, axis=1, keepdims=True)


def read_skill(method: Method, skill: Any) -> np.ndarray:
    """From an index or a direction, the skill as the method draws it."""
    given, size = np.asarray(skill), skill_size(method)
    if count := method.num_skills:
        if given.shape or given.dtype.kind not in "iu" or not 0 <= given < count:
            raise UsageError(f"a skill must be a whole number from 0 to {count - 1}, not {skill!r}")
        return np.eye(count, dtype=np.float32)[given]
    if given.shape != (size,) or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise UsageError(f"a skill must be a direction of {size} finite numbers, not {skill!r}")
    return (given * method.longest_offset / (np.linalg.norm(given) or 1)).astype(np.float32)


def play_skills(
    spec: EnvSpec, policy: Policy, weights: Weights, seed: np.random.SeedSequence, workers: int
) -> SkillPaths | None:
    """With no exploration noise. A method without skills just plays its policy."""
    if not spec.has_policy_coverage:
        return None
    (actor_seed, own_seed), method = seed.spawn(2), policy.network.method
    skills = np.zeros((EPISODES, 0), np.float32)
    if skill_size(method):
        sample = sample_skills(method, np.random.default_rng(own_seed), EPISODES)
        skills = np.array([read_skill(method, skill) for skill in sample])
    exploration = Exploration(np.zeros(EPISODES), prior=lambda *_: skills)
    cells: set[int] = set()
    positions: list[np.ndarray] = []
    live = np.ones(EPISODES, bool)
    with closing(Actor(spec, policy, exploration, actor_seed, workers, truth=True)) as actor:
        while live.any():
            rollout = actor.play(weights, live & (not positions), live)
            assert rollout.truth is not None
            cells.update(rollout.truth.cells.ravel().tolist())
            positions.append(rollout.truth.position[:, :-1])
            live = ~rollout.ended
    return SkillPaths(len(cells), np.hstack(positions))
