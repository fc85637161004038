"""Compiling as a real run does, which conftest.py turns off for most tests."""

from contextlib import contextmanager

import jax
import pytest

OPTION = "jax_disable_most_optimizations"
_is_optimised = jax.make_user_context()  # the option is no part of JAX's key for compiled code


@contextmanager
def optimised():
    before = jax.config.values[OPTION]
    with pytest.MonkeyPatch.context() as patch, _is_optimised(True):
        patch.setenv(OPTION.upper(), "0")
        jax.config.update(OPTION, False)
        try:
            yield
        finally:
            jax.config.update(OPTION, before)
