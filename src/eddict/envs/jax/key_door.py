"""A pure-JAX world with the troubles of Montezuma's Revenge: rooms, a key, a door and drops.

The agent sees one room at a time. An observation is (x, y, room, key, score, clock), each in
[-1, 1]. The last two tell it nothing: they are there to mislead.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces

from eddict.envs.jax.worlds import MOVES
from eddict.envs.spec import ROOM_SHIFT, GroundTruth

# S is the start and G the goal. K is the key, which opens the door D. A pit x ends the episode, a
# ledge v cannot be climbed, and each step onto a coin c adds to the score.
PLAN = """
##################
#GGGG##....##....#
#GGGG##.S......x.#
#GGGG##..........#
#....##c...##....#
#.######.#####v###
#.######.#####.###
#....##....##....#
#.....D....##.x..#
#.....D..x.##....#
#x...##..........#
########..####.###
########..####.###
#....##....##....#
#.K........x.....#
#..........##.x..#
#..x.##x...##...c#
##################
"""
TILES = np.array([list(row) for row in PLAN.split()]).T[:, ::-1]  # by x, and by y upwards
ROOM = 6  # tiles along a side
SIDE = len(TILES) // ROOM  # rooms along a side
STRIDE, NOISE = 0.25, 0.05  # in tiles
TICK = 50  # steps
MAX_SCORE = 100


class KeyDoorState(NamedTuple):
    place: Any  # [N, 2], in tiles
    key: Any  # bool [N]
    score: Any  # int [N]
    clock: Any  # int [N]: steps into the episode


def _is(kind: str, place: jax.Array) -> jax.Array:
    """[N]: whether each of [N, 2] places is on such a tile."""
    return jnp.asarray(kind == TILES)[*place.astype(int).T]


@dataclass(frozen=True)
class KeyDoor:
    """A `JaxEnv`, and a `ScanEnv` too."""

    observation_space = spaces.Box(-1, 1, (6,), np.float32)
    action_space = spaces.Discrete(len(MOVES))
    episode_steps = 1000

    goal: bool = False  # reaching it pays 1 and ends the episode

    def reset(self, key: jax.Array, n: int) -> KeyDoorState:
        place = np.argwhere(TILES == "S")[0] + jax.random.uniform(key, (n, 2))
        zeros = jnp.zeros(n, jnp.int32)
        return KeyDoorState(place, zeros > 0, zeros, zeros)

    def step(self, key: jax.Array, state: KeyDoorState, actions: Any) -> tuple[Any, Any, Any, Any]:
        jitter = jax.random.uniform(key, state.place.shape, minval=-NOISE, maxval=NOISE)
        move, place = STRIDE * jnp.asarray(MOVES)[actions] + jitter, state.place
        for axis in np.eye(2, dtype=np.float32):  # so that a diagonal move slides along a wall
            new = place + move * axis
            blocked = _is("#", new) | (_is("D", new) & ~state.key)
            blocked |= _is("v", new) & (new[:, 1] > place[:, 1])
            place = jnp.where(blocked[:, None], place, new)
        score = state.score + (_is("c", place) & ~_is("c", state.place))
        state = KeyDoorState(place, state.key | _is("K", place), score, state.clock + 1)
        arrived = _is("G", place) & self.goal
        return state, 1.0 * arrived, arrived | _is("x", place), state.clock >= self.episode_steps

    def observe(self, state: KeyDoorState) -> jax.Array:
        shares = [
            *(state.place % ROOM / ROOM).T,
            _room(state.place) / (SIDE**2 - 1),
            state.key,
            jnp.minimum(state.score / MAX_SCORE, 1),
            jnp.minimum(state.clock // TICK * TICK / self.episode_steps, 1),
        ]
        return 2 * jnp.column_stack(shares) - 1

    def ground_truth(self, state: KeyDoorState) -> GroundTruth:
        """A coverage cell is a quarter of a tile."""
        position = state.place % ROOM
        cells = (2 * position).astype(int) @ np.array([1, 256]) + (_room(state.place) << ROOM_SHIFT)
        return GroundTruth(cells[:, None], position, position[:, :0])


def _room(place: Any) -> Any:
    return (place // ROOM).astype(int) @ np.array([1, SIDE])


def read_room(frames: np.ndarray) -> np.ndarray:
    """[..., 6] observations -> [...] rooms."""
    return np.rint((frames[..., 2] + 1) / 2 * (SIDE**2 - 1)).astype(int)


def read_place(frame: np.ndarray) -> np.ndarray:
    """One observation -> its place in the whole plan, in tiles."""
    return ROOM * (np.divmod(read_room(frame), SIDE)[::-1] + (frame[:2] + 1) / 2)
