"""EDDICT-Δ, the paper's ablation."""

from dataclasses import dataclass
from typing import Any

from eddict.methods.parts.predictor_method import PredictorMethod


@dataclass(frozen=True)
class EddictDelta(PredictorMethod):
    """The goal is Δ wherever the option starts, so the predictor must read Δ from s_K alone."""

    def goal(self, code: Any, offset: Any) -> Any:
        return offset
