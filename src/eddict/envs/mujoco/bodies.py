"""Gymnasium's Ant-v5 and HalfCheetah-v5 under the protocol of METRA (Park et al., 2024).

An observation is all positions, x and y included, and all velocities. No episode ends early. They
step Gymnasium's own models directly, which spares the forces and the info that go unused here.
"""

import functools
import importlib.resources
from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from eddict.envs.external import reading as external
from eddict.envs.mujoco.engine import Simulation, import_mujoco
from eddict.envs.spec import EnvSettings, EnvSpec

EPISODE_STEPS = 200
PHYSICS_STEPS = 5  # in each step of the environment
RESET_NOISE = 0.1
SIDE = 320  # of a picture, in pixels


class Traits(NamedTuple):
    position_size: int
    control_cost: float


BODIES = {"ant": Traits(2, 0.5), "half_cheetah": Traits(1, 0.1)}


@functools.cache
def _model(name: str) -> Any:
    file = importlib.resources.files("gymnasium") / f"envs/mujoco/assets/{name}.xml"
    mujoco = import_mujoco(name)
    usual = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)  # of Gymnasium's syntax; it would leave a log file
    model = mujoco.MjModel.from_xml_path(str(file))
    mujoco.set_mju_user_warning(usual)
    model.geom("floor").size[:2] = 0  # drawn without end, as it is simulated
    return model


@functools.cache
def _camera(name: str) -> Any:
    from eddict.envs.mujoco.camera import Camera

    return Camera(_model(name), SIDE)


class Body(Simulation):
    """It pays its speed along x, less Gymnasium's cost of the action."""

    def __init__(self, name: str) -> None:
        super().__init__(import_mujoco(name), model := _model(name))
        self._name, self._traits = name, BODIES[name]
        self._qpos, self._qvel, self._ctrl = self.data.qpos, self.data.qvel, self.data.ctrl
        self._step_seconds = PHYSICS_STEPS * model.opt.timestep
        self.observation_space = gymnasium.spaces.Box(
            -np.inf, np.inf, (model.nq + model.nv,), np.float64
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._mujoco.mj_resetData(self.model, self.data)
        self._qpos += self.np_random.uniform(-RESET_NOISE, RESET_NOISE, self.model.nq)
        self._qvel += RESET_NOISE * self.np_random.standard_normal(self.model.nv)
        self._mujoco.mj_forward(self.model, self.data)
        return self._observe()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        x, self._ctrl[:] = self._qpos[0], action
        self._mujoco.mj_step(self.model, self.data, PHYSICS_STEPS)
        cost = self._traits.control_cost * (self._ctrl @ self._ctrl)
        obs, info = self._observe()
        return obs, float((obs[0] - x) / self._step_seconds - cost), False, False, info

    def render(self) -> Any:
        copy = self.data.__copy__()  # drawing would disturb the solver's warm start
        return _camera(self._name).picture(copy)

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        obs = np.concatenate([self._qpos, self._qvel])
        return obs, {"position": obs[: self._traits.position_size].copy()}


def specify(settings: EnvSettings) -> EnvSpec:
    ours = replace(settings, position="position", episode_steps=EPISODE_STEPS)
    # A fingerprint of so chaotic a system would tell two machines apart.
    spec = external.specify(ours, functools.partial(Body, settings.env), stretches=0)
    return replace(spec, settings=replace(settings, obs="state"), has_policy_coverage=True)
