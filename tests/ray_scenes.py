"""What the cluster's tests do, each in a process that `loopback.sealed` starts."""

import os
import time
from pathlib import Path
from unittest import mock

import psutil
import pytest
from loopback import two_nodes

import eddict
from eddict.training.cluster.connection import connect
from eddict.training.trainer import Trainer


def directed(script):
    """Runs the generator `script(trainer)` up to its next `yield` before each round."""
    scripts = {}

    def play(trainer, real=Trainer.round):
        next(scripts.setdefault(trainer, script(trainer)), None)
        return real(trainer)

    return mock.patch.object(Trainer, "round", play)


def actors_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [child for child in raylet.children() if "_Host" in " ".join(child.cmdline())]


def train_through_failures(out, **settings):
    """An actor is killed; then its node is, and another joins."""

    def rounds_until_all_play(trainer, lost):
        """Slowly, so that the run cannot end first."""
        members = trainer._actors._actors.values()
        while trainer.lost_episodes < lost or not all(member.is_built for member in members):
            time.sleep(0.3)
            yield

    def script(trainer):
        yield from rounds_until_all_play(trainer, lost=0)
        (node,) = cluster.worker_nodes
        actors_of(node)[0].kill()
        yield from rounds_until_all_play(trainer, lost=1)
        cluster.remove_node(node, allow_graceful=False)
        add_node()
        yield from rounds_until_all_play(trainer, lost=trainer.lost_episodes + 1)
        Path(out, "recovered").touch()

    with two_nodes() as (cluster, add_node), directed(script):
        eddict.train(cluster=cluster.address, actors=2, out=out, quiet=True, **settings)


def two_nodes_and_failures(out):
    small = {"envs": 4, "batch_size": 4, "width": 16, "eval_episodes": 1, "eval_every": 0}
    small |= {"predictor": "dense", "risk_penalty": 0}  # each new actor compiles its policy
    train_through_failures(out, env="breakout", obs="ram", frames="60k", replay_ratio=4, **small)


def a_study_on_two_nodes(file, out):
    for address, message in (("127.0.0.1:9", "refused"), ("locl", "give local"), ("auto", "auto")):
        with pytest.raises(eddict.UsageError, match=f"cannot join.*{message}"):
            eddict.study(file, out=out, cluster=address, quiet=True)
    with two_nodes() as (cluster, _):
        eddict.study(file, out=out, cluster=cluster.address, quiet=True)


def a_private_cluster(out):
    def script(trainer):
        import ray

        family = psutil.Process().children(recursive=True)
        sockets = [s for process in family for s in process.net_connections()]
        listening = {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
        assert listening
        assert listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}, listening
        assert not [p for p in family if "dashboard.py" in " ".join(p.cmdline())]
        (server,) = [process for process in family if process.name() == "gcs_server"]
        assert server.environ()["RAY_AUTH_MODE"] == "token"
        assert server.environ()["RAY_USAGE_STATS_ENABLED"] == "0"
        assert ray.cluster_resources()["CPU"] == 1
        while "evaluated_at" not in Path(out, "metrics.jsonl").read_text():
            time.sleep(0.2 * (trainer.frames > 800_000))  # so that the run cannot end first
            yield

    for name in ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_USAGE_STATS_ENABLED"):
        del os.environ[name]  # the product has to see to these
    eddict.train(frames="20k", eval_every="100k", out=out, quiet=True)
    with connect("local", cpus=1):  # an earlier cluster must not leave its token behind
        pass
    with directed(script):
        eddict.train(frames="1M", eval_every="100k", out=out, cluster="local", actors=1)
