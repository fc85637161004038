"""What tells two environments apart when their settings do not."""

import math
from dataclasses import dataclass

from eddict.envs.interface import Interface

TOLERANCE = 2e-3  # of a fingerprint: above the rounding by which two machines differ


@dataclass(frozen=True)
class Identity:
    """A field at its default is unknown, and matches anything."""

    interface: Interface
    episode_steps: int = 0
    arguments: str | None = None  # that a callable was bound to
    # A number for each stretch of seeded, random play. A slow environment has fewer, and one that
    # does not repeat itself has none.
    fingerprint: tuple[float, ...] = ()

    def difference(self, new: "Identity") -> str | None:
        """How `new` differs from this environment, if it does."""
        if self.interface != new.interface:
            if str(self.interface) == str(new.interface):
                return "the shapes, types or bounds of its spaces have changed"
            return f"it had {self.interface}, and now has {new.interface}"
        if None not in (self.arguments, new.arguments) and self.arguments != new.arguments:
            return f"it was given ({self.arguments}), and now ({new.arguments})"
        if self.episode_steps and new.episode_steps not in (0, self.episode_steps):
            return f"its time limit was {self.episode_steps:,} steps, not {new.episode_steps:,}"
        pairs = zip(self.fingerprint, new.fingerprint, strict=False)
        if not all(math.isclose(a, b, abs_tol=TOLERANCE) for a, b in pairs):
            return "the same seed and actions now give other observations or rewards"
        return None
