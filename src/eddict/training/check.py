"""A dry run: how an environment will be read, and what training on it will cost."""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from eddict import machine
from eddict.compilation_cache import cache_compilation
from eddict.envs import observability
from eddict.envs.trial import play_at_random
from eddict.training import budget
from eddict.training.config import Config
from eddict.training.trainer import Trainer

TRIAL_STEPS = 300
TRIAL_SECONDS = 2.0


def check(config: Config) -> Iterator[tuple[str, str]]:
    """Findings as they are made, each with its name. What `train` would refuse is raised."""
    spec = config.env
    yield "environment", spec.settings.env
    yield "read as", spec.protocol
    spaces = spec.spaces
    shape = (spaces.stack, *spaces.frame_shape[:2]) if spaces.stack > 1 else spaces.frame_shape
    yield "network input", f"{spaces.dtype} {shape}, {config.network.torso}"
    first, second = (play_at_random(spec, TRIAL_STEPS, TRIAL_SECONDS) for _ in range(2))
    pairs = enumerate(zip(first.frames, second.frames, strict=False), 1)
    differs = [t for t, (a, b) in pairs if not np.array_equal(a, b)]
    verdict = f"no: with the same seed and actions, step {differs[0]} differs" if differs else "yes"
    yield "deterministic", verdict
    if (r2 := observability.observed_position_r2(spec)) is not None:
        told = "yes" if r2 >= observability.ENOUGH else f"no. {observability.ADVICE}"
        yield "position is seen", f"R² {r2:z.2f} from one observation: {told}"
    yield "one environment", f"{1 / second.step_seconds:,.0f} steps/s"

    config, capacity = budget.fit(config)
    each = budget.stored_bytes(config, margin=1)
    yield "replay", f"{capacity * each / 1e6:,.1f} MB for {capacity:,} unrolls of {each:,} bytes"
    cache_compilation()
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
