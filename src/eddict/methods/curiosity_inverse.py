"""Curiosity in inverse-dynamics features."""

from dataclasses import dataclass

import jax

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.curiosity import PAPER, Curiosity
from eddict.methods.parts.novelty import SOFT, inverse_dynamics
from eddict.settings import setting


@dataclass(frozen=True)
class CuriosityInverse(Curiosity):
    """φ is trained only to tell which action was taken, so it should drop what actions miss."""

    magnify: float = setting(0.0, low=0)  # if not 0, tell the action from φ's change, times this

    # To tell a small step unaided, φ grows so steep that a step's noise is all that surprises.
    presets = {
        "paper": PAPER,
        "fast world": SOFT | {"sine_frequency": 1, "magnify": 300},
    }

    def heads(self, parts: Parts) -> Heads:
        return {
            **super().heads(parts),
            "phi": parts.network(self.embedding_size),
            "inverse": parts.head(parts.spaces.action_size or parts.spaces.num_actions),
        }

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        phi = heads["phi"](unroll.frames)
        reward, error = self.surprise(heads, unroll, phi)
        inverse_loss, metrics = inverse_dynamics(heads, unroll, phi, self.magnify)
        return self.lesson(unroll, reward, error + inverse_loss, error=error, **metrics)
