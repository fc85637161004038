"""Taking the state out of a running object, and putting it back, with no pickle.

A state is nested dictionaries of arrays, numbers, text and bytes.
"""

import json
from typing import Any, ClassVar, Self

import jax
import numpy as np
import zstandard
from flax import serialization

from eddict import machine

State = dict[str, Any]


class Stateful:
    """An object whose future is fixed by its constructor's arguments and its `saved` fields.

    `saved` maps each field's name in a checkpoint to the attribute that holds it: a number, a
    generator, another `Stateful`, or a tree of arrays whose shapes never change. Attributes can be
    renamed freely. A change of a field needs a new run format, and a migration.
    """

    saved: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        serialization.register_serialization_state(cls, cls.state, cls.restore)

    def state(self) -> State:
        """It shares memory with the object, so `dump` it before the object moves on."""
        return {
            name: serialization.to_state_dict(getattr(self, a)) for name, a in self.saved.items()
        }

    def restore(self, state: State) -> Self:
        for name, attribute in self.saved.items():
            current = getattr(self, attribute)
            restored = serialization.from_state_dict(current, state[name])
            setattr(self, attribute, jax.tree.map(_like, current, restored))
        return self


def _like(current: Any, saved: Any) -> Any:
    if not isinstance(current, np.ndarray | jax.Array):
        return saved
    if current.shape != saved.shape:
        raise ValueError(f"an array has shape {saved.shape}, but this run needs {current.shape}")
    return jax.device_put(saved) if isinstance(current, jax.Array) else saved.copy()


def _restore_generator(rng: np.random.Generator, state: State) -> np.random.Generator:
    rng.bit_generator.state = json.loads(state["json"])  # in place: objects may share one
    return rng


serialization.register_serialization_state(
    np.random.Generator,
    lambda rng: {"json": json.dumps(rng.bit_generator.state)},  # its integers have 128 bits
    _restore_generator,
    override=True,
)


def dump(state: State) -> bytes:
    packer = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return packer.compress(serialization.msgpack_serialize(state))


def parse(data: bytes) -> State:
    """Raises `ValueError` if the data is cut short or altered."""
    try:
        if (size := zstandard.frame_content_size(data)) > machine.free_memory():
            raise ValueError(f"it would take {size:,} bytes of memory")
        return serialization.msgpack_restore(zstandard.decompress(data))
    except zstandard.ZstdError as error:
        raise ValueError(error) from None
