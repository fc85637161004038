"""A GPU's results against the CPU's, and its speed. It takes under 8 minutes."""

import functools

import jax
import numpy as np
from common import header, main, rate, row, spread, training
from emulation import WARM_UP_FRAMES, beside_emulators

from eddict import machine
from eddict.learning.update import initialise, update
from eddict.training.actors import LocalActor, Parameters
from eddict.training.configure import configure

GAME = "seaquest"


def agreement() -> None:
    """One update on each device, from the same weights and the same real batch."""
    header("Preset", "Observations", "Precision", "Error of the loss", "Error of the gradient")
    for preset, obs in (("fast", "ram"), ("fast", "pixels"), ("paper", "pixels")):
        given = {"env": GAME, "preset": preset, "obs": obs, "envs": 8, "workers": 1}
        exact = configure(given | {"precision": "float32"})
        rows = jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), exact.policy.layout())
        start = jax.jit(functools.partial(initialise, exact.policy.network, exact.update))
        state = start(jax.random.key(0), rows)
        actor = LocalActor(exact, Parameters(state.weights, 0))
        for _ in range(5):
            batch = actor.collect(Parameters(state.weights, 0))[0].unroll._replace(feedback=None)
        actor.close()

        loss, gradient = _step(exact, state, batch, "cpu")
        for config, limit in ((exact, 0.05), (configure(given), 0.25)):
            theirs = _step(config, state, batch, jax.default_backend())
            errors = [_error(*pair) for pair in zip(theirs, (loss, gradient), strict=True)]
            row(preset, obs, config.network.precision, *(f"{error:.1e}" for error in errors))
            assert max(errors) < limit, "the devices disagree"


def _step(config, state, batch, backend: str) -> tuple[np.ndarray, np.ndarray]:
    """The loss, and Adam's first moment, which after one update is a multiple of the gradient."""
    step = jax.jit(functools.partial(update, config.policy.network, config.update))
    state, metrics = jax.device_get(step(*jax.device_put((state, batch), jax.devices(backend)[0])))
    return metrics["loss"], np.concatenate([*map(np.ravel, jax.tree.leaves(state.optimiser[0].mu))])


def _error(value: np.ndarray, truth: np.ndarray) -> float:
    return float(np.linalg.norm(value - truth) / np.linalg.norm(truth))


def speed() -> None:
    """Training against bare emulators on all the cores."""
    header("Run", "Bare emulators, frames/s", "Ours", "Share")
    runs = {
        "`scout`, pixels": {"method": "scout"},
        "`scout`, RAM": {"method": "scout", "obs": "ram"},
        "`random`, pixels": {"method": "random"},
        "`--preset paper`, replay ratio 4": {"preset": "paper"},
        "`--preset paper`, replay ratio 2": {"preset": "paper", "replay_ratio": 2},
    }
    for name, settings in runs.items():
        with training(WARM_UP_FRAMES, env=GAME, **settings) as step:
            bare, ours = beside_emulators(GAME, step)
        row(name, spread(bare, 0), spread(ours, 0), f"{sum(ours) / sum(bare):.0%}")


def jax_environment() -> None:
    """It needs the gymnax extra."""
    header("Environments", "`eddict`, steps/s", "`task`")
    for envs in (64, 4096):
        rates = []
        for method in ("eddict", "task"):
            sizes = {"envs": envs, "batch_size": envs, "replay_size": 64 * envs}
            with training(env="gymnax/MountainCar-v0", method=method, **sizes) as step:
                rates.append(spread([rate(step) for _ in range(3)], 0))
        row(envs, *rates)


if __name__ == "__main__":
    print(machine.device_name(), "with", machine.cores(), "cores; JAX", jax.__version__)
    main(agreement, speed, jax_environment)
