"""The paper's point mass: MuJoCo physics seen from above, a U-shaped wall and an idle target.

The arena and the wall have the proportions of `u_maze`, and positions are scaled to [-1, 1].
"""

import functools
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from eddict.envs.external import reading as external
from eddict.envs.mujoco.engine import Simulation, import_mujoco
from eddict.envs.spec import EnvSettings, EnvSpec, GroundTruth

SIDE = 48  # of the picture, in pixels
PHYSICS_STEPS = 5  # in each step of the environment
EPISODE_STEPS = 1000
CELL_SIZE = 0.1
RADIUS = 0.08  # of the mass

# The centre and half-sides of each box of the U.
_WALLS = np.array([(-0.5, 0, 0.05, 0.55), (0.5, 0, 0.05, 0.55), (0, -0.5, 0.55, 0.05)])
_FENCE = np.array(
    [(-1.1, 0, 0.1, 1.2), (1.1, 0, 0.1, 1.2), (0, -1.1, 1.2, 0.1), (0, 1.1, 1.2, 0.1)]
)

_BOXES = "".join(
    f'<geom type="box" pos="{x} {y} 0" size="{width} {height} .1" rgba=".5 .5 .5 1"/>'
    for x, y, width, height in [*_WALLS, *_FENCE]
)
# Under full force the mass reaches 0.02 a step, as in the mazes, and takes about two steps to turn.
_MODEL = f"""
<mujoco>
  <option timestep=".01" gravity="0 0 0" integrator="implicitfast"/>
  <visual>
    <global offwidth="{SIDE}" offheight="{SIDE}"/>
    <quality shadowsize="0" offsamples="0" numslices="12" numstacks="4"/>
    <headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/>
  </visual>
  <default><geom condim="1"/><joint type="slide" damping="10"/></default>
  <worldbody>
    <camera name="above" pos="0 0 10" fovy="12"/>
    {_BOXES}
    <body name="target" mocap="true">
      <geom size="{RADIUS}" pos="0 0 .2" rgba=".9 .2 .2 1" contype="0" conaffinity="0"/>
    </body>
    <body name="mass">
      <joint name="x" axis="1 0 0"/><joint name="y" axis="0 1 0"/>
      <geom size="{RADIUS}" mass="1" group="3"/>
      <site size="{RADIUS}" pos="0 0 .3" rgba=".9 .9 .2 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="x" gear="4" ctrlrange="-1 1"/><motor joint="y" gear="4" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
"""


@functools.cache
def _engine() -> tuple[Any, Any, Any]:
    """MuJoCo, the model and a camera, which all of a process's environments share."""
    mujoco = import_mujoco("point_mass")
    from eddict.envs.mujoco.camera import Camera

    model = mujoco.MjModel.from_xml_string(_MODEL)
    return mujoco, model, Camera(model, SIDE)


def _free_place(rng: np.random.Generator) -> np.ndarray:
    while True:
        place = rng.uniform(RADIUS - 1, 1 - RADIUS, 2)
        gaps = np.maximum(np.abs(place - _WALLS[:, :2]) - _WALLS[:, 2:], 0)
        if np.linalg.norm(gaps, axis=1).min() > RADIUS:
            return place


class PointMass(Simulation):
    """Starts inside the U, and pays no reward. The mass is drawn over the target."""

    def __init__(self, distractor: bool = True) -> None:
        mujoco, model, self._camera = _engine()
        super().__init__(mujoco, model)
        self._distractor = distractor
        self.observation_space = gymnasium.spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options={"position": (x, y)}` starts somewhere else."""
        super().reset(seed=seed)
        self._mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = (options or {}).get("position", 0)
        self.data.mocap_pos[0, :2] = _free_place(self.np_random) if self._distractor else 0
        return self.render(), self._info()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.data.ctrl[:] = action
        self._mujoco.mj_step(self.model, self.data, PHYSICS_STEPS)
        return self.render(), 0.0, False, False, self._info()

    def render(self) -> Any:
        return self._camera.picture(self.data)

    def _info(self) -> dict[str, Any]:
        return {
            "position": self.data.qpos.copy(),
            "distractor": self.data.mocap_pos[0, :2].copy(),
        }


def _scatter(distractor: bool, rng: np.random.Generator, n: int) -> tuple[np.ndarray, GroundTruth]:
    env = PointMass(distractor)
    env.np_random = rng
    frames, infos = zip(
        *(env.reset(options={"position": _free_place(rng)}) for _ in range(n)), strict=True
    )
    position, target = (np.array([info[key] for info in infos]) for key in GroundTruth._fields[1:])
    return np.array(frames), GroundTruth(np.empty((n, 0)), position, target[:, : 2 * distractor])


def specify(settings: EnvSettings) -> EnvSpec:
    ours = replace(settings, position="position", cell_size=CELL_SIZE, episode_steps=EPISODE_STEPS)
    # It needs no fingerprint, and one of pixels would depend on the graphics driver.
    spec = external.specify(ours, functools.partial(PointMass, settings.distractor), stretches=0)
    return replace(
        spec,
        settings=replace(settings, obs="pixels"),
        scatter=functools.partial(_scatter, settings.distractor),
    )
