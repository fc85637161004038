"""Two Ray nodes on loopback, against the local path on the same cores. It needs Linux."""

import sys
from contextlib import closing
from pathlib import Path

import jax
from common import SEEDS, header, main, rate, row, spread, train

from eddict.learning.packing import pack
from eddict.seeds import Stream
from eddict.training.actors import LocalActor, Parameters
from eddict.training.configure import configure
from eddict.training.replay_learner import ReplayLearner

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import loopback

FLAGS = (
    "--env montezuma_revenge --obs ram --method scout --frames 1M --eval-every 0 "
    "--eval-episodes 10 --seed"
)


def _compare() -> None:
    runs: dict[str, list[dict]] = {"local": [], "Ray": []}
    with loopback.two_nodes() as (cluster, _):
        for seed in SEEDS:  # in turns, since the machine's speed drifts
            runs["local"].append(train(FLAGS, seed))
            runs["Ray"].append(train(FLAGS, seed, "--cluster", cluster.address, "--actors 2"))
    header("Path", "Code error", "Episodic coverage", "Frames/s")
    for name, summaries in runs.items():
        columns = {"code_error": 3, "episodic_coverage": 0, "frames_per_second": 0}
        row(name, *(spread([run[key] for run in summaries], n) for key, n in columns.items()))


def nodes() -> None:
    loopback.sealed("cluster:_compare", timeout=3600)


def learner() -> None:
    """What one learner can take in, with no actor competing for the machine."""
    header("Setting", "Weights, MB", "Frames/s that the learner keeps up with")
    for settings in ({"obs": "ram"}, {"obs": "pixels"}, {"obs": "ram", "preset": "paper"}):
        config = configure({"env": "seaquest", **settings})
        learner = ReplayLearner(config, 1024, Stream.LEARNER.of(0))
        with closing(LocalActor(config, parameters := Parameters(learner.weights, 0))) as actor:
            (played,) = actor.collect(parameters)
        unroll = pack(played.unroll)

        def step(learner=learner, unroll=unroll, envs=played.envs) -> int:
            learner.remember(unroll, unroll.valid[:, 0], envs)
            learner.catch_up()
            return 4 * int(unroll.valid.sum())

        size = sum(x.nbytes for x in jax.tree.leaves(parameters.weights))
        row(" ".join(settings.values()), f"{size / 1e6:.1f}", f"{rate(step):,.0f}")


if __name__ == "__main__":
    main(nodes, learner)
