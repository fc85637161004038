"""A worker owns its processes, its output and its random state."""

import functools
import itertools
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
import walks
from scripted import RESET, run
from stopping import is_alive, wait_for
from walks import QUICK

import eddict
from eddict.envs.catalog import specify
from eddict.envs.workers.link import call_in_worker
from eddict.envs.workers.pool import Pool

pytestmark = pytest.mark.usefixtures("_no_report")


def pool_of(env, n=1, **settings):
    return closing(Pool(specify({"env": env, **settings}), [7] * n, workers=1, truth=False))


@pytest.mark.parametrize("is_killed", [False, True])
def test_no_helper_process_outlives_its_worker(is_killed, tmp_path):
    before = set(psutil.Process().children())
    with pool_of(functools.partial(walks.WithHelpers, tmp_path)) as pool:
        (tmp_path / "closed").unlink()  # by the first look at it
        if is_killed:
            (set(psutil.Process().children()) - before).pop().kill()
            run(pool, RESET)
            assert pool.lost.all()
    assert (tmp_path / "closed").exists()  # so `terminate()` ended them
    helpers = [p for p in psutil.process_iter() if (tmp_path / str(p.pid)).exists()]
    wait_for(lambda: not any(map(is_alive, helpers)), seconds=5)


def test_a_helper_obeys_terminate_even_just_after_its_fork():
    def statuses():
        for _ in range(50):
            helper = multiprocessing.get_context("fork").Process(target=time.sleep, args=[1])
            helper.start(), helper.terminate(), helper.join()
            yield helper.exitcode

    assert call_in_worker(lambda: set(statuses()), timeout=0) == {-signal.SIGTERM}


def test_the_timeout_is_for_each_call_of_an_environment(tmp_path):
    flag = tmp_path / "flag"
    slow = functools.partial(walks.Sleepy, flag, nap=0.6, once=False)
    with pool_of(slow, n=10, env_timeout=2) as pool:
        run(pool, RESET), flag.touch(), run(pool, 0)
        assert not pool.lost.any()


@pytest.mark.parametrize(("nap", "timeout", "restarted"), [(6, 0, None), (600, 1, 2)])
def test_a_slow_step_is_waited_for_and_a_hang_is_counted(
    nap, timeout, restarted, tmp_path, monkeypatch
):
    flag = tmp_path / "flag"
    monkeypatch.setattr(
        "eddict.training.train.cache_compilation", flag.touch
    )  # after the first look
    env = functools.partial(walks.Sleepy, flag, nap)
    eddict.train(env, out=tmp_path / "run", env_timeout=timeout, **QUICK)
    summary = json.loads((tmp_path / "run/summary.json").read_bytes())
    assert not flag.exists()
    assert summary.get("restarted_episodes") == restarted


def test_a_crash_in_every_episode_ends_with_a_message_and_keeps_the_agent(tmp_path):
    with pytest.raises(eddict.RunError, match="died"):
        eddict.train(walks.Crashing, out=tmp_path, **QUICK | {"frames": 40})
    assert eddict.load(tmp_path).frames == 40


def test_no_more_copies_live_than_were_asked_for(tmp_path):
    log, small = tmp_path / "log", {"batch_size": 2, "width": 8, "eval_every": 0}
    settings = QUICK | small | {"method": "eddict", "eval_episodes": 2, "position": "place"}
    eddict.train(functools.partial(walks.Logged, log), out=tmp_path / "run", **settings)
    live = [*itertools.accumulate(1 if sign == "+" else -1 for sign in log.read_text())]
    assert (max(live), live[-1]) == (2, 0)


def test_noise_from_the_global_generators_follows_the_seed_and_is_saved():
    def frames(pool):
        return [run(pool, 0)["frame"].tolist() for _ in range(3)]

    with pool_of(walks.GloballyNoisy) as first, pool_of(walks.GloballyNoisy) as second:
        run(first, RESET), run(second, RESET)
        assert frames(first) == frames(second)
        state, expected = first.state(), frames(first)
        frames(second), second.restore(state)
        assert frames(second) == expected


def test_workers_stay_off_the_gpu(monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cuda")
    assert call_in_worker(lambda: os.environ["JAX_PLATFORMS"], timeout=0) == "cpu"


@pytest.mark.parametrize("is_read", [True, False])
def test_what_an_environment_prints_is_no_result_and_needs_no_reader(is_read, tmp_path):
    (tmp_path / "loud.py").write_text("import os; os.write(1, b'hello'); from walks import Loud")
    flags = [f"--{name}={value}" for name, value in QUICK.items()]
    command = [sys.executable, "-m", "eddict", "train", "--env=loud:Loud", "--json", *flags]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE if is_read else subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, **pipes) as process:
        if is_read:
            results, progress = process.communicate()
            assert json.loads(results)["return"] == 30
            assert b"from Python\nfrom C" in progress
        else:
            process.stdout.readline(), process.stdout.close()  # as `head -1` does
    assert process.returncode == 0
    assert len([*tmp_path.glob("runs/*/report.html")]) == 1
