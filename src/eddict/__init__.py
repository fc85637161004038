"""Reward-free reinforcement learning: learn a map of what an agent can control, then use it."""

import lazy_loader

# The names in `__init__.pyi` are imported on first use: JAX takes a second to load, and workers and
# `--help` never need it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
