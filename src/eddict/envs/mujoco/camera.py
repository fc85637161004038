"""Small pictures of a MuJoCo model, with no display and no GPU."""

import atexit
import importlib
import os
import sys
from typing import Any

import mujoco
import numpy as np

from eddict.errors import UsageError


class Camera:
    """The model's first camera.

    `mujoco.Renderer` would fix its backend when MuJoCo is first imported, which other code may
    have done already, and its default needs a display.
    """

    def __init__(self, model: Any, side: int) -> None:
        headless = sys.platform == "linux" and os.environ.get("MUJOCO_GL", "egl") == "egl"
        os.environ.setdefault("LP_NUM_THREADS", "0")  # threads only slow so small a picture
        try:
            backend = importlib.import_module("mujoco.egl") if headless else mujoco
            self._gl = backend.GLContext(side, side)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50.value)
        except Exception as error:
            raise UsageError(
                f"MuJoCo cannot render ({error}). On Debian or Ubuntu, install libegl1, "
                "libegl-mesa0, libgl1-mesa-dri and libopengl0."
            ) from None
        atexit.register(self._close)  # before EGL itself shuts down
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value, self._context)
        self._model, self._side = model, side
        self._viewport = mujoco.MjrRect(0, 0, side, side)
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + model.nsite)
        self._options, self._view = mujoco.MjvOption(), mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def picture(self, data: Any) -> np.ndarray:
        """uint8 [side, side, 3]."""
        mujoco.mj_fwdPosition(self._model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL.value
        mujoco.mjv_updateScene(
            self._model, data, self._options, None, self._view, everything, self._scene
        )
        self._gl.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        pixels = np.empty((self._side, self._side, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, self._viewport, self._context)
        return pixels[::-1].copy()

    def _close(self) -> None:
        self._context.free()
        self._gl.free()
