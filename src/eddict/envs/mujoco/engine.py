"""MuJoCo, which is an extra, and the state of a simulation in it."""

from typing import Any

import gymnasium
import numpy as np

from eddict.errors import UsageError


def import_mujoco(name: str) -> Any:
    try:
        import mujoco
    except ModuleNotFoundError:
        raise UsageError(f"{name} needs the extra: pip install 'eddict[mujoco]'") from None
    return mujoco


class Simulation(gymnasium.Env[np.ndarray, np.ndarray]):
    """A model whose whole state can be saved."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}
    render_mode = "rgb_array"

    def __init__(self, mujoco: Any, model: Any) -> None:
        self._mujoco, self.model, self.data = mujoco, model, mujoco.MjData(model)
        self._whole = mujoco.mjtState.mjSTATE_INTEGRATION
        self.action_space = gymnasium.spaces.Box(-1, 1, (model.nu,), np.float32)

    def save_state(self) -> np.ndarray:
        state = np.empty(self._mujoco.mj_stateSize(self.model, self._whole))
        self._mujoco.mj_getState(self.model, self.data, state, self._whole)
        return state

    def load_state(self, state: np.ndarray) -> None:
        self._mujoco.mj_setState(self.model, self.data, state.copy(), self._whole)
