"""A dry run: how an environment will be read, and what training on it will cost."""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from eddict import machine
from eddict.envs import user_code
from eddict.errors import UsageError
from eddict.runs import budget
from eddict.runs.config import Config
from eddict.runs.trainer import Trainer

TRIAL_STEPS = 300
TRIAL_SECONDS = 2.0


def check(config: Config) -> Iterator[tuple[str, str]]:
    """Findings as they are made, each with its name. What `train` would refuse is raised."""
    spec = config.env
    yield "environment", spec.settings.env
    yield "read as", spec.protocol
    yield "network input", f"{spec.spaces.dtype} {spec.spaces.frame_shape}, {config.network.torso}"
    with user_code.blaming(spec.settings.env):
        (first, _), (second, seconds) = _trial(config), _trial(config)
    differs = [t for t, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    verdict = f"no: with the same seed and actions, step {differs[0]} differs" if differs else "yes"
    yield "deterministic", verdict
    yield "one environment", f"{len(second) / seconds:,.0f} steps/s"

    config, capacity = budget.fit(config)
    each = budget.stored_bytes(config)
    yield "replay", f"{capacity * each / 1e6:,.1f} MB for {capacity:,} unrolls of {each:,} bytes"
    machine.cache_compilation()
    with closing(Trainer(config, capacity)) as trainer:
        trainer.round()  # the first has nothing to learn from
        start, frames = time.perf_counter(), trainer.frames
        while (seconds := time.perf_counter() - start) < TRIAL_SECONDS:
            trainer.round()
        rate = (trainer.frames - frames) / seconds
    yield "training", f"{rate:,.0f} frames/s on {machine.cores()} cores and {machine.device_name()}"
    seconds = min(config.run.frames / rate or np.inf, 60 * config.run.minutes or np.inf)
    yield "expected time", f"{seconds:,.0f} s for {rate * seconds:,.0f} frames, without evaluation"
    yield "refused", "nothing"


def _trial(config: Config) -> tuple[list[int], float]:
    """Hashes of the observations of seeded, random play, and the seconds that it took."""
    interface, rng = config.env.interface, np.random.default_rng(0)
    with closing(config.env.make_env()) as env:
        obs = env.reset(seed=0)[0]
        hashes: list[int] = []
        start = time.perf_counter()
        while len(hashes) < TRIAL_STEPS and time.perf_counter() - start < TRIAL_SECONDS:
            try:
                hashes.append(hash(interface.observations.convert_one(obs).tobytes()))
            except UsageError as error:
                raise UsageError(f"at step {len(hashes)} of random play: {error}") from None
            action = interface.actions.decode(int(rng.integers(interface.actions.count)))
            obs, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                obs = env.reset()[0]
        return hashes, time.perf_counter() - start
