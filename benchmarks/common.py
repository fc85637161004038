"""What the benchmarks share: running the command line as users do, and printing tables."""

import argparse
import dataclasses
import hashlib
import io
import json
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import safetensors.numpy

import eddict.cli
from eddict.store.folder import DESCRIPTION, WEIGHTS

SEEDS = (0, 1, 2)  # tuning uses seeds from 100 up
# Rivals take short turns, so that a machine whose speed drifts treats them alike.
TURNS, SECONDS = 10, 1.0

Summary = dict[str, Any]


def cli(*words: object) -> Summary:
    """Runs one command in this process. Returns its results, and its time as `wall_seconds`."""
    start = time.perf_counter()
    with redirect_stdout(io.StringIO()) as output:
        if status := eddict.cli.main([*" ".join(map(str, words)).split(), "--json"]):
            sys.exit(status)
    results = json.loads(output.getvalue().splitlines()[-1])
    return results | {"wall_seconds": time.perf_counter() - start}


@contextmanager
def trained(*flags: object) -> Iterator[tuple[Path, Summary]]:
    """A finished run's folder, which is removed afterwards, and its summary."""
    with tempfile.TemporaryDirectory() as out:
        yield Path(out), cli("train --quiet --out", out, *flags)


def train(*flags: object) -> Summary:
    with trained(*flags) as (_, summary):
        return summary


def ship(run: Path, destination: Path) -> None:
    """Copies a run's agent, with its large matrices in half precision to keep the package small."""
    shutil.copytree(run / "agent", destination, dirs_exist_ok=True)
    weights, description = destination / WEIGHTS, destination / DESCRIPTION
    arrays = safetensors.numpy.load_file(weights)
    large = (name for name, x in arrays.items() if name.endswith("/kernel") and x.size >= 4096)
    weights.write_bytes(safetensors.numpy.save(arrays | {k: arrays[k].astype("e") for k in large}))
    saved = json.loads(description.read_text())
    saved.setdefault("checksums", {})[WEIGHTS] = hashlib.sha256(weights.read_bytes()).hexdigest()
    description.write_text(json.dumps(saved, indent=2) + "\n")


def without_values(agent: "eddict.Agent") -> "eddict.Agent":
    """The same agent with every goal-conditioned value at zero, so that only its biases act."""
    import jax

    params = agent.weights["params"]
    last = f"Dense_{agent.policy.network.settings.head_depth}"
    zeros = jax.tree.map(jax.numpy.zeros_like, params["q_head"][last])
    params = {**params, "q_head": {**params["q_head"], last: zeros}}
    return dataclasses.replace(agent, weights={**agent.weights, "params": params})


def rate(step: Callable[[], int], turn: float = SECONDS) -> float:
    """Calls `step` for one turn. It returns how much it did."""
    done, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < turn:
        done += step()
    return done / seconds


@contextmanager
def training(after: int = 0, **settings: object) -> Iterator[Callable[[], int]]:
    """After that many frames, a function that trains for a round and returns its frames."""
    from eddict.compilation_cache import cache_compilation
    from eddict.training.budget import fit
    from eddict.training.configure import configure
    from eddict.training.trainer import Trainer

    def step() -> int:
        before = trainer.frames
        trainer.round()
        return trainer.frames - before

    cache_compilation()
    config, capacity = fit(configure(settings))
    with closing(Trainer(config, capacity)) as trainer:
        # The first round has nothing to learn from, and the next may compile.
        while trainer.rounds < 3 or trainer.frames < after:
            step()
        yield step


def spread(values: Sequence[float], digits: int = 3) -> str:
    """The median, then the range."""
    middle, low, high = (f"{f(values):z,.{digits}f}" for f in (statistics.median, min, max))
    return middle if len(values) == 1 else f"{middle} ({low} to {high})"


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(*parts: Callable[[], None]) -> None:
    """Runs the parts named on the command line, or all of them."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--only", nargs="+", choices=by_name, default=by_name)
    for name in parser.parse_args().only:
        by_name[name]()
