"""Atari games under our protocol, straight on the emulator.

Only `ALEInterface` gives the RAM on every frame, which coverage needs.
"""

import functools
import json
import logging
import operator
import re
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from ale_py import Action, ALEInterface, ALEState, LoggerMode, roms

from eddict import versions
from eddict.envs.actions import Actions
from eddict.envs.atari.positions import DEATH_STEPS, POSITION_BYTES
from eddict.envs.atari.score_bytes import SCORE_BYTES
from eddict.envs.atari.shrinker import SIDE, Shrinker
from eddict.envs.identity import Identity
from eddict.envs.interface import Interface
from eddict.envs.observations import Entry, Observations
from eddict.envs.spec import EnvSettings, EnvSpec, GoalRules, Simulator, Spaces
from eddict.errors import UsageError

ACTION_REPEAT = 4
MAX_NOOPS = 30
MAX_FRAMES = 108_000
SCREEN = (SIDE, SIDE)
STACK = 4
MIN_GOAL_PIXELS = 8

# ale-py ships these ROMs, but they need two players, and loading one ends the process.
_TWO_PLAYER = {"combat", "joust", "maze_craze", "warlords"}
_GYMNASIUM_ID = re.compile(r"(?:ale_py:)?(ale/)?(.+?)(noframeskip)?(?:-(v[045]))?")

logger = logging.getLogger(__name__)


def games() -> list[str]:
    return sorted(set(roms.get_all_rom_ids()) - _TWO_PLAYER)


def identify(name: str) -> dict[str, object] | None:
    """The settings that a spelling such as `MsPacman` or `ALE/MsPacman-v5` stands for."""
    if not (match := _GYMNASIUM_ID.fullmatch(name.lower())):
        return None
    namespace, letters, no_skip, version = match.groups()
    by_letters = {game.replace("_", ""): game for game in roms.get_all_rom_ids()}
    if not (game := by_letters.get(re.sub("[-_ ]", "", letters))):
        return None
    if game in _TWO_PLAYER:
        raise UsageError(f"{game} needs two players. `eddict list` shows the games for one.")
    version = version or ("v5" if namespace else "v4" if no_skip else None)  # the highest
    if version in ("v0", "v4") and not no_skip:
        _say_skip_differs(name)
    return {"env": game} | ({"sticky_actions": 0.25 * (version != "v4")} if version else {})


@functools.cache
def _say_skip_differs(name: str) -> None:
    logger.warning(
        "Gymnasium's %s repeats each action for 2 to 4 frames, at random. Here it is always 4. For "
        "that very environment, pass a function that calls gymnasium.make.",
        name,
    )


def load_emulator(settings: EnvSettings) -> ALEInterface:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0.0)
    ale.setInt("max_num_frames_per_episode", MAX_FRAMES)
    _load_game(ale, settings, seed=0)
    return ale


def _load_game(ale: ALEInterface, settings: EnvSettings, seed: int) -> None:
    ale.setInt("random_seed", seed)
    ale.loadROM(str(roms.get_rom_path(settings.env)))
    offered = {"mode": ale.getAvailableModes(), "difficulty": ale.getAvailableDifficulties()}
    for name, value in json.loads(settings.env_kwargs).items():
        if name not in offered:
            raise UsageError(
                f"an Atari game's env_kwargs are mode and difficulty, not {name}. See also obs "
                "and sticky_actions, or pass a function that calls gymnasium.make."
            )
        if value not in (None, *offered[name]):
            raise UsageError(f"{settings.env} has no {name} {value!r}; it has {offered[name]}")
        if value is not None:
            (ale.setMode if name == "mode" else ale.setDifficulty)(int(value))
            ale.reset_game()


def _hidden_bytes(settings: EnvSettings) -> np.ndarray:
    """The addresses that an observation shows as 0. Refuses a score that cannot be hidden."""
    if not settings.hide_score:
        return np.empty(0, int)
    if settings.env not in SCORE_BYTES:
        raise UsageError(
            f"hide_score does not know where {settings.env} keeps its score. It knows: "
            f"{', '.join(SCORE_BYTES)}."
        )
    if settings.obs != "ram":
        raise UsageError("hide_score blanks bytes of RAM, not pixels; choose obs 'ram'")
    counters, copies = SCORE_BYTES[settings.env]
    return np.array(counters + copies)


class Atari(gymnasium.Env[np.ndarray, Any]):
    """One game, observed a frame at a time. An episode is a whole game, all lives included."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60 // ACTION_REPEAT}
    render_mode = "rgb_array"

    def __init__(self, settings: EnvSettings, truth: bool = False) -> None:
        self._settings = settings
        self._pixels = settings.obs == "pixels"
        self._addresses = list(POSITION_BYTES.get(settings.env, ())) if truth else []
        self._hidden = _hidden_bytes(settings)
        self.ale = load_emulator(settings)
        self._used = False
        self._actions = self.ale.getMinimalActionSet()
        self._screens = [self.ale.getScreenGrayscale() for _ in range(2)]
        self._shrink = Shrinker(*self.ale.getScreenDims())
        self._rams = np.zeros((ACTION_REPEAT, 128), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(self._actions))
        self.observation_space = gymnasium.spaces.Box(
            0, 255, SCREEN if self._pixels else (128,), np.uint8
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            # The emulator takes a seed, and forgets earlier games, only when it loads a ROM.
            emulator_seed = int(self.np_random.integers(2**31))
            if self._used:
                _load_game(self.ale, self._settings, emulator_seed)
        self._used = True
        self.ale.reset_game()
        self._joystick = Action.NOOP
        for _ in range(self.np_random.integers(1, MAX_NOOPS + 1)):
            self.ale.act(Action.NOOP)
        for screen in self._screens:
            self.ale.getScreenGrayscale(screen)
        self._rams[:] = self.ale.getRAM()
        return self._observe(), self._info()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self._actions):
            raise UsageError(f"action {action} is outside 0 to {len(self._actions) - 1}")
        ale, wanted, stickiness = self.ale, self._actions[action], self._settings.sticky_actions
        reward = 0.0
        for frame in range(ACTION_REPEAT):
            # The emulator can do this itself, but leaves the joystick out of its saved state.
            if not stickiness or self.np_random.random() >= stickiness:
                self._joystick = wanted
            reward += ale.act(self._joystick)  # does nothing once the game is over
            if self._addresses:
                # The frame that ends a game may clear the position, which is then no place.
                over = ale.game_over(with_truncation=False)
                self._rams[frame] = self._rams[frame - 1] if over else ale.getRAM()
            if self._pixels and frame >= ACTION_REPEAT - 2:
                ale.getScreenGrayscale(self._screens[frame % 2])
        terminated = ale.game_over(with_truncation=False)
        return self._observe(), reward, terminated, ale.game_truncated(), self._info()

    def render(self) -> Any:
        return self.ale.getScreenRGB()

    def save_state(self) -> dict[str, Any]:
        emulator = self.ale.cloneState(include_rng=True).serialize()
        return {"emulator": emulator, "joystick": self._joystick.value}

    def load_state(self, state: dict[str, Any]) -> None:
        self.ale.restoreState(ALEState(state["emulator"]))
        self._joystick = Action(state["joystick"])

    def _observe(self) -> np.ndarray:
        if not self._pixels:
            ram = self.ale.getRAM()  # a copy
            ram[self._hidden] = 0
            return ram
        # Many sprites are drawn only on every other frame.
        return self._shrink(np.maximum(*self._screens))

    def _info(self) -> dict[str, Any]:
        if not self._addresses:
            return {}
        places = self._rams[:, self._addresses]
        cells = places @ 256 ** np.arange(places.shape[1])
        return {"cells": cells, "position": places[-1, :2], "lives": self.ale.lives()}


def _make_env(settings: EnvSettings) -> gymnasium.Env[Any, Any]:
    game = Atari(settings, truth=True)
    if settings.obs == "ram":
        return game
    return gymnasium.wrappers.FrameStackObservation(game, STACK)


@functools.cache
def _count_actions(settings: EnvSettings) -> int:
    return len(load_emulator(settings).getMinimalActionSet())


def specify(settings: EnvSettings) -> EnvSpec:
    if settings.obs == "state":
        raise UsageError(f"{settings.env} has no obs 'state'; choose 'ram' or 'pixels'")
    if settings.obs == "auto":
        settings = replace(settings, obs="pixels")
    num_actions = _count_actions(EnvSettings(settings.env, env_kwargs=settings.env_kwargs))
    if settings.obs == "pixels":
        spaces = Spaces((*SCREEN, 1), "uint8", num_actions, STACK)
        entry, seen = Entry((), (STACK, *SCREEN), is_bytes=True), "stacks of four 84x84 frames"
    else:
        spaces = Spaces((128,), "uint8", num_actions)
        entry, seen = Entry((), (128,), is_bytes=True), "128 bytes of RAM"
    if hidden := len(_hidden_bytes(settings)):
        seen += f" with the score hidden ({hidden} bytes)"
    position_size = 2 if settings.env in POSITION_BYTES else 0
    goals = GoalRules(MIN_GOAL_PIXELS, rest_action=0, death_steps=DEATH_STEPS.get(settings.env, 0))
    room = POSITION_BYTES.get(settings.env, ())[2:]
    shows_room = room and settings.obs == "ram"
    return EnvSpec(
        settings,
        "atari",
        spaces,
        Identity(Interface(Observations((entry,)), Actions(num_actions))),
        Simulator(functools.partial(Atari, settings), position_size, can_save=True, goals=goals),
        make_env=functools.partial(_make_env, settings),
        protocol=(
            f"{seen}, {num_actions} actions repeated for {ACTION_REPEAT} frames, sticky actions "
            f"{settings.sticky_actions:g}, 1 to {MAX_NOOPS} no-ops, whole games of at most "
            f"{MAX_FRAMES:,} frames"
            + "".join(f", {k} {v}" for k, v in json.loads(settings.env_kwargs).items())
        ),
        action_repeat=ACTION_REPEAT,
        has_rooms=bool(room),
        read_room=operator.itemgetter((..., *room)) if shows_room else None,
        versions=tuple(versions.of(["ale_py"]).items()),
    )
