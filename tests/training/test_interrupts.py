import signal
import time

import pytest

from eddict.training.interrupts import Interrupts


def test_a_signal_waits_for_its_grace_and_then_reaches_the_usual_handler():
    heard = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: heard.append(number))
    try:
        with Interrupts() as interrupts:
            interrupts.listen()
            with interrupts.allowed(grace=60):
                signal.raise_signal(signal.SIGTERM)
                signal.raise_signal(signal.SIGTERM)  # `timeout` and `uv run` send two
            with pytest.raises(KeyboardInterrupt), interrupts.allowed(grace=0.1):
                time.sleep(60)
            assert (interrupts.received, heard) == (signal.SIGTERM, [])
        assert heard == [signal.SIGTERM]
    finally:
        signal.signal(signal.SIGTERM, usual)
