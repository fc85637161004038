import fcntl
import gc
import os

import pytest

import eddict

# Tests spend longer compiling than computing. JAX reads this on import, here and in subprocesses.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
gc.set_threshold(100_000)  # tracing makes so many objects that collecting them is slow
os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch's threads would spin beside another test
# With a core each, the suite's processes start fewer workers and threads.
if (name := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores, count = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    os.sched_setaffinity(0, cores[int(name.removeprefix("gw")) % count :: count] or cores)


@pytest.fixture(scope="session", autouse=True)
def _private_compilation_cache(pytestconfig):
    """It outlasts the session, so the slow tests and later runs find what this one compiled."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("compiled")))
        yield


@pytest.fixture
def _no_report(monkeypatch):
    """For tests that finish many runs and look at no page, nor at what is gathered for it."""
    monkeypatch.setattr("eddict.training.schedule.measure_controls", lambda *_: {})
    monkeypatch.setattr("eddict.store.artefacts.rendered_states", lambda *_: [])
    monkeypatch.setattr("eddict.training.train.write_report", lambda folder: folder.report.touch())


@pytest.fixture
def _no_evaluation(monkeypatch):
    """For tests that finish runs and read no figure of their final evaluation."""
    monkeypatch.setattr("eddict.agent.Agent.evaluate_on", lambda *_: None)


@pytest.fixture
def _brief_steering(monkeypatch):
    """For tests that evaluate many agents and set no bound on that figure: a fifth of its goals."""
    from eddict.acting import steering

    for name in ("TRIALS", "MIN_TRIALS", "USUAL_ATTEMPTS", "MAX_ATTEMPTS"):
        monkeypatch.setattr(steering, name, getattr(steering, name) // 5)


@pytest.fixture
def _optimised():
    """For tests that compute for longer than they compile."""
    from compiling import optimised  # it loads JAX, which must wait for the settings above

    with optimised():
        yield


@pytest.fixture(scope="session")
def maze_run(tmp_path_factory):
    """The folder of a default run on the U-maze, which all processes share. Do not change it."""
    from compiling import optimised

    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (shared / "maze.lock").open("w") as lock, optimised():
        fcntl.flock(lock, fcntl.LOCK_EX)
        return eddict.train("u_maze", seed=1, out=shared / "maze", quiet=True).folder


@pytest.fixture(scope="session")
def maze_agent(maze_run):
    return eddict.load(maze_run)
