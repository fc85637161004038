"""Fits a run into memory before it starts, rather than failing hours in."""

from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np

from eddict import machine
from eddict.envs.trial import play_at_random
from eddict.errors import UsageError
from eddict.learning.packing import pack
from eddict.learning.parts import Parts
from eddict.learning.replay import unroll_bytes
from eddict.learning.torsos import TORSOS
from eddict.training.config import Config

# Upper bounds on what we measured.
_MAIN_BYTES = 900e6  # Python, JAX and its compiler, and the report
_WORKER_BYTES = 70e6
_EMULATOR_BYTES = 2e6
_SIMULATED_STEPS = 10e3  # a core and second
_TRAINED_FLOATS = 5e8  # of activations, a core and second

_SAMPLED_UNROLLS = 16
_PACKING_MARGIN = 2.5  # a trained agent sees busier screens than a random one
_DEVICE_SHARE = 0.8  # of a GPU's memory, for the replay and the learner together


class _Sizes(NamedTuple):
    """In bytes."""

    unroll: int  # before packing
    learner: float
    fixed: float  # all on the host but replay


def fit(config: Config) -> tuple[Config, int]:
    """The config with `replay_on` decided, and the number of unrolls to make room for."""
    size, envs = config.update.replay_size, config.actor.envs
    each, learner, fixed = _sizes(config)

    place = config.update.replay_on
    device_room = _DEVICE_SHARE * machine.accelerator_memory() - learner
    if place == "auto":
        place = "device" if size * each <= device_room else "host"
        config = replace(config, update=replace(config.update, replay_on=place))

    budget = min(config.run.memory or float("inf"), machine.free_memory())
    if (least := fixed + envs * each) > budget:
        raise UsageError(
            f"this run needs at least {_gb(least + 5e6)} of memory, and has {_gb(budget)}. "
            f"Allow that much, or lower batch_size, envs or width."
        )
    if not config.method.learns:
        return config, 0

    room = device_room if place == "device" and machine.has_accelerator() else budget - fixed
    needed = size if place == "device" else min(size, _fillable(config))
    if place == "host" and size * each > room:
        each = stored_bytes(config)
    fits = max(int(room // each), 0)
    if needed > fits:
        offer = int(float(f"{0.9 * fits:.2g}"))  # free memory varies a little from start to start
        raise UsageError(
            f"replay_size {size:,} is too large: this run would fill {_gb(needed * each)}, and "
            f"memory has {_gb(room)} left for it. The nearest that fits is {max(offer, envs)}."
        )
    return config, min(size, fits)


def demand(config: Config) -> float:
    """About the bytes of memory that the run grows to."""
    rows = min(config.update.replay_size, _fillable(config))
    return _sizes(config).fixed + rows * stored_bytes(config)


def stored_bytes(config: Config, margin: float = _PACKING_MARGIN) -> int:
    """Of one unroll in the run's replays, on the host or on disk. Packed frames get a margin."""
    packs = config.env.spaces.is_image and config.trained
    saved = _saved_by_packing(config, margin) if packs else 0
    return sum(unroll_bytes(c.policy.layout()) - saved for c in config.trained)


def _sizes(config: Config) -> _Sizes:
    envs = config.actor.envs
    each = sum(unroll_bytes(c.policy.layout()) for c in config.trained or [config])
    learner = sum(_learner_bytes(c, each) for c in config.trained)
    fixed = _MAIN_BYTES + 4 * envs * each + (0 if machine.has_accelerator() else learner)
    if not config.env.jax_env:  # the evaluator has workers too
        fixed += 2 * min(config.workers, envs) * _WORKER_BYTES + envs * _EMULATOR_BYTES
    return _Sizes(each, learner, fixed)


def _saved_by_packing(config: Config, margin: float) -> int:
    """The bytes of an unroll that compression can be trusted to save, judged on random play."""
    layout = config.policy.layout()
    shape = (_SAMPLED_UNROLLS, *layout.frames.shape[1:])
    frames = play_at_random(config.env, shape[0] * shape[1]).frames.reshape(shape)
    packed = np.mean([*map(len, pack(layout._replace(frames=frames)).frames)])
    return max(int(frames[0].nbytes - margin * packed), 0)


def _fillable(config: Config) -> float:
    """About the most unrolls that the run can make."""
    run = config.run
    rate = float("inf") if config.env.jax_env else _SIMULATED_STEPS
    if not machine.has_accelerator():
        floats = TORSOS[config.network.torso].expansion * config.env.spaces.frame_size
        rate = min(rate, _TRAINED_FLOATS / (floats * config.update.replay_ratio))
    steps = min(
        run.frames / config.env.action_repeat or float("inf"),
        run.minutes * 60 * rate * machine.cores() if run.minutes else float("inf"),
    )
    return steps / config.actor.option_steps + config.actor.envs


def _learner_bytes(config: Config, each: int) -> float:
    """Activations, the weights with their gradients, moments and copies, and acting memory."""
    network, spaces = config.network, config.env.spaces
    heads = config.method.heads(Parts(network, spaces)).values()
    torsos = 2 - network.shared_torso + sum(isinstance(head, Parts.NETWORKS) for head in heads)
    layers = torsos + 2 * network.head_depth + 2
    frames = config.actor.option_steps + spaces.stack
    floats = (
        torsos * TORSOS[network.torso].expansion * spaces.frame_size + 8 * layers * network.width
    )
    weights = network.width * (torsos * spaces.frame_size * spaces.stack + layers * network.width)
    memory = unroll_bytes(jax.eval_shape(lambda: config.method.memory(1)))
    batch = config.update.batch_size * (3 * each + 4 * frames * floats)
    return batch + 4 * 10 * weights + 4 * max(config.actor.envs, 20) * memory


def _gb(size: float) -> str:
    return f"{size / 1e9:,.2f}GB"
