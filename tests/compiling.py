"""Most tests spend longer compiling than computing, so they compile without optimisation."""

import os
from contextlib import contextmanager

import jax
import pytest

VARIABLE = "JAX_DISABLE_MOST_OPTIMIZATIONS"  # for subprocesses
_is_optimised = jax.make_user_context()  # JAX's own option is no part of its key for compiled code


def compile_quickly():
    os.environ[VARIABLE] = "1"
    jax.config.update(VARIABLE.lower(), True)


@contextmanager
def optimised():
    """As in a real run."""
    before = jax.config.values[VARIABLE.lower()]
    with pytest.MonkeyPatch.context() as patch, _is_optimised(True):
        patch.setenv(VARIABLE, "0")
        jax.config.update(VARIABLE.lower(), False)
        try:
            yield
        finally:
            jax.config.update(VARIABLE.lower(), before)
