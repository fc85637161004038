from contextlib import closing

import numpy as np
import psutil
import pytest
from scripted import clock_spec

from eddict import RunError, UsageError
from eddict.envs.pool import Pool
from eddict.envs.worker import IDLE, RESET


def run(pool, *commands):
    pool.send(0, np.array(commands))
    return pool.wait(0)


def test_each_environment_gets_its_own_command():
    with closing(Pool(clock_spec([9]), [0] * 6, workers=2, truth=False)) as pool:
        run(pool, RESET, RESET, RESET)
        assert run(pool, 0, IDLE, RESET)["frame"].tolist() == [[0, 1], [0, 0], [1, 0]]


def test_an_exception_arrives_with_its_traceback():
    with closing(Pool(clock_spec([9], fail_at=1), [0], workers=1, truth=False)) as pool:
        run(pool, RESET)
        with pytest.raises(UsageError, match=r"(?s)scripted\.py.*the clock broke"):
            run(pool, 0)


def test_a_killed_worker_is_named_and_the_others_do_not_outlive_the_pool():
    before = set(psutil.Process().children())
    with closing(Pool(clock_spec([9]), [0] * 4, workers=2, truth=False)) as pool:
        victim, other = set(psutil.Process().children()) - before
        victim.kill()
        with pytest.raises(RunError, match="died with status -9"):
            run(pool, RESET, RESET)
    assert not other.is_running()
