"""One of our objects, living in a Ray actor."""

import sys
import time
from collections.abc import Callable
from typing import Any

import cloudpickle
import ray

from eddict.errors import RunError, UsageError


class LostError(Exception):
    """The actor, or its node, is gone."""


class _Host:
    def build(self, paths: list[str], make: bytes, *arguments: object) -> None:
        import jax

        from eddict.compilation_cache import cache_compilation

        jax.config.update("jax_platforms", "cpu")  # a GPU is the learner's
        cache_compilation()
        sys.path += [path for path in paths if path not in sys.path]  # for the user's modules
        self._object = cloudpickle.loads(make)(*arguments)

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self._object, method)(*arguments)


_RemoteHost: Any = ray.remote(_Host)


class RemoteActor:
    """Calls `make` wherever there is room, as soon as there is. Calls are answered in order."""

    def __init__(self, make: Callable[..., object], *arguments: object, cpus: int) -> None:
        """Ray's references must be among the `arguments`, where it can see them."""
        # Ray's own restarts would replay the same seeds, so we start replacements ourselves.
        self._host = _RemoteHost.options(num_cpus=cpus, scheduling_strategy="SPREAD").remote()
        self.pending = [self._host.build.remote(sys.path, cloudpickle.dumps(make), *arguments)]
        self.is_built = False
        self._heard = time.monotonic()

    @property
    def silence(self) -> float:
        """The seconds that its oldest unanswered call has had."""
        return time.monotonic() - self._heard

    def call(self, method: str, *arguments: object) -> None:
        if not self.pending:
            self._heard = time.monotonic()
        self.pending.append(self._host.call.remote(method, *arguments))

    def has_answer(self) -> bool:
        return bool(ray.wait(self.pending[:1], timeout=0)[0])

    def answer(self) -> Any:
        """Of the oldest call. The first answer is None, and says that the object is built."""
        try:
            result = ray.get(self.pending.pop(0))
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, UsageError | RunError):
                raise error.cause from None
            raise RunError(f"a Ray actor failed:\n{error.traceback_str}") from None
        except ray.exceptions.RayError as error:
            raise LostError(str(error).partition("\n")[0]) from None
        self.is_built, self._heard = True, time.monotonic()
        return result

    def close(self) -> None:
        ray.kill(self._host)
