"""Playing an agent in front of a camera."""

import copy
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from eddict import user_code
from eddict.acting.user_policies import ExploringPolicy
from eddict.agent import Agent
from eddict.envs.external.adapter import SEEDS
from eddict.envs.pictures import painter
from eddict.envs.spec import EnvSpec
from eddict.store.pictures import to_png


class Moment(NamedTuple):
    episode: int  # from 1
    step: int  # of the episode
    score: float  # so far
    picture: bytes  # a PNG
    code: np.ndarray | None
    goal: np.ndarray | None
    position: np.ndarray | None  # [2]


def record(
    agent: Agent, spec: EnvSpec, player: ExploringPolicy, steps: int, seed: int
) -> list[Moment]:
    """An environment that does not render is shown by its observations."""
    make = spec.make_rendering_env or spec.make_env
    with user_code.blaming(spec.settings.env), closing(make()) as env:
        moments, observations = zip(*_play(env, player, steps, seed), strict=True)
    spaces = spec.spaces
    stacks = np.reshape(
        [spec.interface.observations.convert_one(obs) for obs in observations],
        (steps, spaces.stack, *spaces.frame_shape),
    )
    paint = painter(spec, stacks[:, -1])
    filled = []
    for moment, stack in zip(moments, stacks, strict=True):
        codes = agent.policy.encode(agent.weights, stack[None])
        code = None if codes is None else np.asarray(codes)[0, 0]
        picture = moment.picture or to_png(paint(stack[-1]))
        filled.append(moment._replace(picture=picture, code=code))
    return filled


def _play(
    env: gymnasium.Env[Any, Any], player: ExploringPolicy, steps: int, seed: int
) -> Iterator[tuple[Moment, Any]]:
    renders = "rgb_array" in env.metadata.get("render_modes", ())
    obs, info = env.reset(seed=seed % SEEDS)
    episode, step, score = 1, 0, 0.0
    for _ in range(steps):
        picture = _render(env) if renders else b""
        renders = bool(picture)
        action = player(obs, info)
        position = np.array(info.get("position", ())).flatten()[:2]
        known = position if len(position) == 2 and position.dtype.kind in "iuf" else None
        yield Moment(episode, step, score, picture, None, player.goal, known), copy.deepcopy(obs)
        obs, reward, terminated, truncated, info = env.step(action)
        step, score = step + 1, score + float(np.asarray(reward).item())
        if terminated or truncated:
            obs, info = env.reset()
            player.reset()
            episode, step, score = episode + 1, 0, 0.0


def _render(env: gymnasium.Env[Any, Any]) -> bytes:
    try:
        return to_png(np.asarray(env.render(), np.uint8))
    except Exception as error:  # such as a missing pygame, which training never needed
        print(f"Showing observations, since rendering failed: {error}", file=sys.stderr)
        return b""
