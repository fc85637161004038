"""What a run will cost, guessed without running it."""

import datetime
import functools
import timeit
from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np

from eddict import machine
from eddict.envs.trial import play_at_random
from eddict.learning.network import Network
from eddict.studies.study import Study
from eddict.training import budget
from eddict.training.config import Config

# Measured on one core.
_FIXED_SECONDS = 4.0  # compiling and the report
_ROUND_SECONDS = 1.5e-3
_UPDATE_SECONDS = 3e-4
_PASSES = 3  # an update costs about this many passes through the torsos
_CONVOLUTION_PASSES = 10
_FIXED_BYTES = 2e6  # logs, pictures and the report
_COPIES = 13  # of the weights: six in each of two checkpoints, and the agent
_EPISODE_STEPS = 1000

_TRIAL_STEPS = 200
_TRIAL_OBSERVATIONS = 64


class Forecast(NamedTuple):
    seconds: float
    disk: float  # bytes

    def __str__(self) -> str:
        return f"{datetime.timedelta(seconds=round(self.seconds))}, {self.disk / 1e6:,.0f} MB"


def listing(study: Study) -> Iterator[str]:
    """A line for each run, and one for all that are unfinished."""
    unfinished = {run.name for run in study.unfinished()}
    width = max(len(run.name) for run in study.design.runs)
    forecasts: dict[int, Forecast] = {}
    total = Forecast(0.0, 0.0)
    for run in study.design.runs:
        if run.name not in unfinished:
            yield f"{run.name:{width}}  finished"
            continue
        if id(run.variant) not in forecasts:
            forecasts[id(run.variant)] = forecast(run.variant, study.cores)
        cost = forecasts[id(run.variant)]
        total = Forecast(total.seconds + cost.seconds, total.disk + cost.disk)
        yield f"{run.name:{width}}  {cost}"
    at_once = max(min(study.slots, len(unfinished)), 1)
    total = total._replace(seconds=total.seconds / at_once)
    yield f"{len(unfinished)} runs to go, {at_once} at a time on this machine: about {total}"


def forecast(config: Config, cores: int) -> Forecast:
    run, learner, actor = config.run, config.update, config.actor
    passes = [_forward(each.policy.network) for each in config.trained]
    slow = config.network.torso in ("nature", "impala") and not machine.has_accelerator()
    forward = sum(seconds for seconds, _ in passes)
    step = 0.0 if config.env.jax_env else play_at_random(config.env, _TRIAL_STEPS).step_seconds
    learning = forward * (_CONVOLUTION_PASSES if slow else _PASSES)
    learning += len(passes) * _UPDATE_SECONDS / (learner.batch_size * actor.option_steps)
    each = (step + forward + learner.replay_ratio * learning) / cores
    each += _ROUND_SECONDS / (actor.envs * actor.option_steps)
    training = min(
        each * run.frames / config.env.action_repeat or np.inf, 60 * run.minutes or np.inf
    )
    evaluating = run.eval_episodes * _EPISODE_STEPS * (step + forward)
    evaluating += 0.1 * training if run.eval_every else 0

    rows = min(learner.replay_size, training / each / actor.option_steps + actor.envs)
    weights = sum(size for _, size in passes)
    disk = _FIXED_BYTES + _COPIES * weights + rows * budget.stored_bytes(config)
    return Forecast(_FIXED_SECONDS + training + evaluating, disk)


@functools.cache
def _forward(network: Network) -> tuple[float, int]:
    """The seconds that the torsos take over one observation, and the bytes of their weights."""
    spaces = network.spaces
    n = _TRIAL_OBSERVATIONS * (1 if spaces.is_image else 32)
    frames = np.zeros((1, n + spaces.stack - 1, *spaces.frame_shape), spaces.dtype)
    shapes = jax.eval_shape(
        functools.partial(network.init, method="embed"), jax.random.key(0), frames
    )
    weights = jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), shapes)
    embed = jax.jit(functools.partial(network.apply, method="embed"))
    seconds = min(
        timeit.repeat(lambda: jax.block_until_ready(embed(weights, frames)), number=1, repeat=3)
    )
    return seconds / n, sum(x.nbytes for x in jax.tree.leaves(weights))
