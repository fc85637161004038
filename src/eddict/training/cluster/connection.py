"""Joining a Ray cluster, or starting a private one on this machine."""

import importlib.util
import logging
import os
import secrets
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from eddict.errors import UsageError

# Under `uv run`, Ray would have each worker build an environment of its own.
_ANY = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: listen on loopback only
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # one a process: Ray keeps the first that it reads
    "RAY_worker_niceness": "0",  # or any other work on the machine would starve the actors
}


@contextmanager
def connect(cluster: str, cpus: int) -> Iterator[None]:
    """`cluster` is `local` (a new one with `cpus`), `auto` or an address."""
    if importlib.util.find_spec("ray") is None:
        raise UsageError("a cluster needs the extra: pip install 'eddict[ray]'")
    private = _PRIVATE if cluster == "local" else {}
    with ExitStack() as stack:
        for name, value in (_ANY | private).items():
            if name in os.environ:
                stack.callback(os.environ.update, {name: os.environ[name]})
            stack.callback(os.environ.pop, name, None)
            os.environ[name] = value
        import ray  # only now, because it reads those variables on import

        if ray.is_initialized():
            if cluster != "auto":
                raise UsageError("this process is connected to Ray already; give cluster 'auto'")
        else:
            stack.callback(ray.shutdown)
            _start(cpus) if cluster == "local" else _join(cluster)
        yield


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    usual = getattr(owner, name)  # fails if Ray has moved it, rather than let Ray call out
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


def _start(cpus: int) -> None:
    import ray
    from ray._private import node, ray_constants

    # Even with the dashboard and usage statistics off, Ray runs an API server whose only work is
    # to ask cloud metadata addresses where it is and to post a report. No setting stops that.
    with (
        _replaced(node.Node, "start_api_server", lambda *_, **__: None),
        _replaced(ray_constants, "ENABLE_RAY_CLUSTER", False),  # if imported earlier
        # JAX warns of any fork, but Ray's start other programs at once.
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
    ):
        ray.init(
            "local",
            num_cpus=cpus,
            num_gpus=0,
            object_store_memory=2**30,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def _join(address: str) -> None:
    import ray

    try:
        if address != "auto":  # Ray itself would retry for many minutes
            where = urlsplit(f"//{address}")
            if where.port is None:
                raise ValueError("give local, auto or HOST:PORT")
            socket.create_connection((where.hostname, where.port), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise UsageError(f"cannot join the Ray cluster {address!r}: {error}") from None
