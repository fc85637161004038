import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest
from scripted import IDLE, RESET, clock_spec, run

from eddict import RunError, UsageError
from eddict.envs.spec import EnvSettings
from eddict.envs.workers import pool as pools
from eddict.envs.workers.pool import Pool


def test_each_environment_gets_its_own_command():
    with closing(Pool(clock_spec([9]), [0] * 6, workers=2, truth=False)) as pool:
        run(pool, RESET, RESET, RESET)
        assert run(pool, 0, IDLE, RESET)["frame"].tolist() == [[0, 1], [0, 0], [1, 0]]


def test_an_environment_that_is_not_used_is_not_built():
    used = np.array([False, True, False, False])
    before = len(psutil.Process().children())
    with closing(Pool(clock_spec([9]), [0] * 4, workers=2, truth=False, used=used)) as pool:
        assert len(psutil.Process().children()) == before + 1
        run(pool, IDLE, RESET)
        assert run(pool, IDLE, 0)["frame"].tolist() == [[0, 0], [0, 1]]


def test_an_exception_arrives_with_its_traceback():
    with closing(Pool(clock_spec([9], fail_at=1), [0], workers=1, truth=False)) as pool:
        run(pool, RESET)
        with pytest.raises(UsageError, match=r"(?s)scripted\.py.*the clock broke"):
            run(pool, 0)


@pytest.mark.parametrize(
    ("number", "message"), [(signal.SIGKILL, "died with status -9"), (signal.SIGSTOP, "no answer")]
)
def test_a_dead_or_hung_worker_is_replaced_and_none_outlives_the_pool(number, message, caplog):
    before = set(psutil.Process().children())
    spec = replace(clock_spec([9]), settings=EnvSettings(env_timeout=2))
    with closing(Pool(spec, [0] * 4, workers=2, truth=False)) as pool:
        run(pool, RESET, RESET)
        min(set(psutil.Process().children()) - before, key=lambda p: p.pid).send_signal(number)
        run(pool, 0, 0)
        assert pool.lost.tolist() == [True, False, True, False]
        assert message in caplog.text
        assert run(pool, RESET, 0)["frame"].tolist() == [[0, 0], [0, 2]]
        assert pool.lost.tolist() == [False, False, True, False]
    assert set(psutil.Process().children()) == before


def test_a_worker_that_always_dies_ends_the_run(monkeypatch):
    monkeypatch.setattr(pools, "MAX_LOSSES", 2)
    before = set(psutil.Process().children())
    with closing(Pool(clock_spec([9]), [0], workers=1, truth=False)) as pool:

        def kill_and_step():
            (set(psutil.Process().children()) - before).pop().kill()
            run(pool, RESET)

        kill_and_step()
        with pytest.raises(RunError, match="died with status -9"):
            kill_and_step()
