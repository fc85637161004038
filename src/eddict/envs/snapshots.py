"""The state of a user's environment and of Gymnasium's wrappers around it, as bytes.

It is MessagePack with a few more types. Unlike a pickle, it cannot name code.
"""

import io
import json
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, Protocol, runtime_checkable

import gymnasium
import msgpack
import numpy as np
from gymnasium.wrappers.utils import RunningMeanStd

from eddict.errors import UsageError

_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
# A wrapper's attributes that say how it was made, not where it has got to.
_NOT_STATE = {"env", "_saved_kwargs", "_metadata", "_max_episode_steps", "episode_start_time"}


def _array_bytes(array: Any) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _array(data: bytes) -> np.ndarray:
    return np.load(io.BytesIO(data), allow_pickle=False)


def _generator(state: dict[str, Any]) -> np.random.Generator:
    kinds = {name: getattr(np.random, name) for name in _BIT_GENERATORS}
    bits = kinds[state["bit_generator"]]()
    bits.state = state
    return np.random.Generator(bits)


def _random_state(state: Any) -> np.random.RandomState:
    (rng := np.random.RandomState()).set_state(state)
    return rng


def _moments(values: list[Any]) -> Any:
    moments = RunningMeanStd()
    moments.mean, moments.var, moments.count = values
    return moments


def _with_default(table: defaultdict[Any, Any]) -> list[Any]:
    return [table.default_factory and table.default_factory(), dict(table)]


@runtime_checkable
class _NamedTuple(Protocol):
    def _asdict(self) -> dict[str, Any]: ...


# A type, how to make it plain, and how to make it again. Saved runs know each by its index.
_TYPES: list[tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = [
    (np.ndarray, _array_bytes, _array),
    (np.generic, _array_bytes, lambda data: _array(data)[()]),
    (int, json.dumps, json.loads),  # of more than 64 bits, as in a generator's state
    (_NamedTuple, lambda row: row._asdict(), lambda row: namedtuple("Saved", row)(**row)),
    (tuple, list, tuple),
    (Counter, dict, Counter),
    (OrderedDict, dict, OrderedDict),
    (defaultdict, _with_default, lambda parts: defaultdict(partial(deepcopy, parts[0]), parts[1])),
    (set, list, set),
    (frozenset, list, frozenset),
    (deque, lambda queue: [list(queue), queue.maxlen], lambda parts: deque(*parts)),
    (np.random.Generator, lambda rng: rng.bit_generator.state, _generator),
    (np.random.RandomState, lambda rng: rng.get_state(), _random_state),
    (RunningMeanStd, lambda m: [m.mean, m.var, m.count], _moments),
]


def pack(value: Any) -> bytes:
    def extend(value: Any) -> msgpack.ExtType:
        for code, (kind, flatten, _) in enumerate(_TYPES):
            if isinstance(value, kind):
                return msgpack.ExtType(code, pack(flatten(value)))
        if hasattr(value, "__array__"):  # JAX's, for one
            return extend(np.asarray(value))
        raise UsageError(
            f"save_state() holds a {type(value).__name__}, which cannot be saved. Use numbers, "
            "text, bytes, arrays and NumPy's generators, in lists, tuples, sets and dictionaries."
        )

    return msgpack.packb(value, default=extend, strict_types=True)


def unpack(data: bytes) -> Any:
    def rebuild(code: int, data: bytes) -> Any:
        return _TYPES[code][2](unpack(data))

    return msgpack.unpackb(data, ext_hook=rebuild, strict_map_key=False)


def layers(env: Any) -> Iterator[Any]:
    """Its wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
    yield env


def saver(env: Any) -> Any:
    """The layer with `save_state`, unless a wrapper around it has a state that we cannot know."""
    for layer in layers(env):
        if hasattr(layer, "save_state") and hasattr(layer, "load_state"):
            return layer
        if not _is_gymnasiums(layer):
            break
    return None


def save(env: Any) -> bytes:
    wrappers = [dict(_plain_attributes(layer)) for layer in layers(env) if _is_gymnasiums(layer)]
    return pack([saver(env).save_state(), wrappers])


def load(env: Any, data: bytes) -> None:
    own, wrappers = unpack(data)
    saver(env).load_state(own)
    for layer, saved in zip(filter(_is_gymnasiums, layers(env)), wrappers, strict=False):
        for name in saved.keys() & vars(layer).keys() - _NOT_STATE:
            vars(layer)[name] = unpack(saved[name])


def _is_gymnasiums(layer: Any) -> bool:
    return type(layer).__module__.startswith("gymnasium.wrappers.")


def _plain_attributes(wrapper: Any) -> Iterator[tuple[str, bytes]]:
    for name, value in vars(wrapper).items():
        if name not in _NOT_STATE and value is not None and not isinstance(value, type):
            with suppress(UsageError):  # a space or a function, which never changes
                yield name, pack(value)
