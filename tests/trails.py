"""Graphs of walks written by hand. An observation is a code, and then any other entries."""

import itertools

import numpy as np

from eddict.envs.spec import Spaces
from eddict.exploring.graph_builder import GraphBuilder

STEPS = 20


def encode(observations):
    return observations[:, -1, :2]


def frames(*entries):
    return np.array([entries], np.float32)


def walk(*corners):
    """[n, STEPS + 1, size] options of at most 0.9 that go from corner to corner."""
    options = []
    for a, b in itertools.pairwise(np.array(corners, float)):
        stops = np.linspace(a, b, int(np.ceil(np.linalg.norm(b - a) / 0.9)) + 1)
        options += [np.linspace(*ends, STEPS + 1) for ends in itertools.pairwise(stops)]
    return np.array(options, np.float32)


def build(*options, builder=None, goals=None, encode=encode):
    """Unless there are `goals`, each option headed for where it ended."""
    paths = np.concatenate(options).astype(np.float32)
    builder = builder or GraphBuilder(Spaces(paths.shape[2:], "float32", 9), 2)
    goals = encode(paths[:, -1:]) if goals is None else np.array(goals)
    builder.add(encode, paths[:, :, None], np.ones((len(paths), STEPS), bool), lambda _: goals)
    return builder


def in_rooms(paths, width=2.0):
    """Paths along a row of rooms, as (x within the room, y, room)."""
    room, x = np.divmod(paths[..., 0], width)
    return np.stack([x, paths[..., 1], room], axis=-1)
