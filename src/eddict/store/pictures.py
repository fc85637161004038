"""The pictures that a run keeps of its final evaluation, and their file. It loads no JAX."""

import io
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from PIL import Image

from eddict.envs.screens import Extent
from eddict.store.disk import write_whole


class Room(NamedTuple):
    number: int
    steps: np.ndarray  # int [rows, columns] spent in each part of the extent, from its top left
    screen: bytes  # a PNG of the same extent; empty if there is none


class Pictures(NamedTuple):
    codes: np.ndarray  # [n, d]; n is 0 if the method has none
    frames: list[bytes]  # a PNG for each code
    rooms: list[Room]  # the most visited first; none where the position is unknown
    extent: Extent

    def save(self, path: Path) -> None:
        pngs = [*self.frames, *(room.screen for room in self.rooms)]
        arrays = {
            "codes": self.codes,
            "pngs": np.frombuffer(b"".join(pngs), np.uint8),
            "checksum": np.array([zlib.crc32(b"".join(pngs))], np.uint32),
            "png_ends": np.cumsum([len(png) for png in pngs], dtype=np.int64),
            "rooms": np.array([room.number for room in self.rooms], np.int64),
            "steps": np.array([room.steps for room in self.rooms], np.int32),
            "extent": np.array(self.extent, np.float64),
        }
        write_whole(path, safetensors.numpy.save(arrays))

    @classmethod
    def read(cls, path: Path) -> "Pictures":
        arrays = safetensors.numpy.load_file(path)
        if zlib.crc32(arrays["pngs"].tobytes()) != arrays["checksum"][0]:
            raise ValueError("its pictures fail their checksum")
        pngs = [png.tobytes() for png in np.split(arrays["pngs"], arrays["png_ends"])[:-1]]
        n = len(arrays["codes"])
        rooms = zip(arrays["rooms"].tolist(), arrays["steps"], pngs[n:], strict=True)
        extent = Extent(*arrays["extent"].tolist())
        return cls(arrays["codes"], pngs[:n], [Room(*room) for room in rooms], extent)


def to_png(picture: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "png")
    return file.getvalue()


def from_png(png: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(png), formats=["png"]).convert("RGB"))
