import gc
import os

import pytest

import eddict

gc.set_threshold(100_000)  # tracing makes so many objects that collecting them is slow
# Tests spend longer compiling than computing. JAX reads this on import, here and in subprocesses.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch's threads would spin beside another test
# With a core each, the suite's processes start fewer workers and threads.
if (name := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores, count = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    os.sched_setaffinity(0, cores[int(name.removeprefix("gw")) % count :: count] or cores)


@pytest.fixture(scope="session", autouse=True)
def _private_compilation_cache(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield


@pytest.fixture
def _no_report(monkeypatch):
    """For tests that finish many runs and look at no page."""
    monkeypatch.setattr("eddict.training.train.write_report", lambda folder: folder.report.touch())


@pytest.fixture
def _brief_steering(monkeypatch):
    """For tests that evaluate many agents and set no bound on that figure: a fifth of its goals."""
    from eddict.acting import steering

    for name in ("TRIALS", "MIN_TRIALS", "USUAL_ATTEMPTS", "MAX_ATTEMPTS"):
        monkeypatch.setattr(steering, name, getattr(steering, name) // 5)


@pytest.fixture
def _optimised(monkeypatch):
    """For the few tests that compute for longer than they compile."""
    import jax

    monkeypatch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "0")
    jax.config.update("jax_disable_most_optimizations", False)
    yield
    jax.config.update("jax_disable_most_optimizations", True)
    jax.clear_caches()  # or later tests would compare runs that were compiled in different ways


@pytest.fixture(scope="session")
def maze_run(tmp_path_factory):
    """The folder of a short run on the U-maze. Do not change it."""
    out = tmp_path_factory.mktemp("runs") / "maze"
    eddict.train("u_maze", seed=1, out=out, quiet=True)
    return out


@pytest.fixture(scope="session")
def maze_agent(maze_run):
    return eddict.load(maze_run)
