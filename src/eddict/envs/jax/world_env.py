"""A pure-JAX world as an environment: its spec, and its Gymnasium form."""

import functools
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import gymnasium
import jax
import numpy as np

from eddict.envs.actions import Actions
from eddict.envs.identity import Identity
from eddict.envs.interface import Interface
from eddict.envs.jax.key_door import TILES, KeyDoor, read_place, read_room
from eddict.envs.jax.worlds import MOVES, WORLDS, World
from eddict.envs.observations import Entry, Observations
from eddict.envs.pictures import SIDE, draw_tiles, draw_world
from eddict.envs.spec import EnvSettings, EnvSpec, Simulator, Spaces
from eddict.errors import UsageError

RENDER_SIDE = 320


@jax.jit(static_argnums=0)
def _step(world: World | KeyDoor, seed: int, state: Any, actions: np.ndarray) -> Any:
    key = jax.random.fold_in(jax.random.key(seed), state.clock[0] + 1)
    state, *outcome = world.step(key, state, actions)
    return state, world.observe(state), *outcome


class WorldEnv(gymnasium.Env[np.ndarray, Any]):
    """One world. Its info holds the fields of `GroundTruth`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}
    render_mode = "rgb_array"

    def __init__(self, world: World | KeyDoor, truth: bool = True) -> None:
        self.world = world
        self.observation_space, self.action_space = deepcopy(
            (world.observation_space, world.action_space)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        start_seed, self._seed = self.np_random.integers(2**31, size=2).tolist()
        state: Any = self.world.reset(jax.random.key(start_seed), 1)
        self._state, self._frames = jax.device_get((state, self.world.observe(state)))
        return self._observe()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(MOVES):
            raise UsageError(f"action {action} is outside 0 to {len(MOVES) - 1}")
        stepped = _step(self.world, self._seed, self._state, np.full(1, action, np.int32))
        self._state, self._frames, reward, terminated, truncated = jax.device_get(stepped)
        observation, info = self._observe()
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def render(self) -> Any:
        return _painter(self.world)(self._frames[0], side=RENDER_SIDE)

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        truth = self.world.ground_truth(self._state)._asdict()
        return self._frames[0].copy(), {name: x[0].copy() for name, x in truth.items()}


def specify(settings: EnvSettings) -> EnvSpec:
    if settings.obs not in ("auto", "state"):
        raise UsageError(f"{settings.env} has no obs {settings.obs!r}; choose 'state'")
    settings = replace(settings, obs="state")
    if settings.env == "key_door":
        protocol = (
            f"episodes of at most {KeyDoor.episode_steps:,} steps" + ", a goal" * settings.goal
        )
        spec = _specify(settings, KeyDoor(settings.goal), protocol)
        return replace(spec, has_slow_entries=True, has_rooms=True, read_room=read_room)
    world = replace(WORLDS[settings.env], distractor=settings.distractor)
    if not settings.goal:
        world = replace(world, goal=None)
    steps = world.episode_steps
    protocol = (
        f"a {'moving' if world.distractor else 'still'} distractor, "
        + (f"episodes of {steps:,} steps" if steps else "no resets")
        + (f", a goal at {world.goal}" if world.goal else "")
    )
    spec = replace(_specify(settings, world, protocol), endless=not steps, scatter=world.scatter)
    if settings.env == "distractor":  # the demo has a protocol of its own
        return replace(spec, option_steps=10, eval_epsilon=0.1)
    return spec


def _specify(settings: EnvSettings, world: World | KeyDoor, protocol: str) -> EnvSpec:
    shape = world.observation_space.shape
    return EnvSpec(
        settings,
        "world",
        Spaces(shape, "float32", len(MOVES)),
        Identity(Interface(Observations((Entry((), shape),)), Actions(len(MOVES)))),
        Simulator(functools.partial(WorldEnv, world), position_size=2),
        jax_env=world,
        paint=functools.partial(_painter(world), side=SIDE),
        make_env=functools.partial(WorldEnv, world),
        protocol=f"the state, {len(MOVES)} actions, {protocol}",
    )


def _painter(world: World | KeyDoor) -> Callable[..., np.ndarray]:
    return functools.partial(draw_world, world) if isinstance(world, World) else _draw_key_door


def _draw_key_door(frame: np.ndarray, side: int) -> np.ndarray:
    tiles = np.where((TILES == "K") & (frame[3] > 0), ".", TILES)
    return draw_tiles(tiles, read_place(frame), side)
