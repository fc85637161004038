"""EDDICT: Hansen et al. (2021), "Entropic Desired Dynamics for Intrinsic Control".

A predictor f maps states to codes. An option draws an offset Δ and tries to end at the goal
z = f(s_0) + Δ. The predictor and the policy both minimise the miss, ‖z - f(s_K)‖².
"""

from dataclasses import dataclass
from typing import Any

from eddict.learning.method import Heads
from eddict.learning.position.estimator import PositionEstimator
from eddict.methods.parts.predictor_method import PredictorMethod


@dataclass(frozen=True)
class Eddict(PredictorMethod):
    """Offsets add up from option to option, so the codes become a global map."""

    def goal(self, code: Any, offset: Any) -> Any:
        return code + offset

    def position(self, heads: Heads) -> PositionEstimator | None:
        return heads["predictor"].map if self.predictor in ("sparse", "keypoint") else None
