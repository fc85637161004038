"""The methods, one file each. They are imported on demand, so listing them loads no JAX."""

from typing import TYPE_CHECKING, Any

from eddict import user_code
from eddict.errors import UsageError

if TYPE_CHECKING:
    from eddict.learning.method import Method

METHODS = {
    "eddict": "options that move by a random offset in a learned code space",
    "eddict_delta": "the paper's ablation: the offset itself is the goal",
    "scout": "EDDICT's options on a counted position, with hand-made exploration bonuses",
    "vic": "50 skills, told apart by where they start and end",
    "rvic": "16 skills that cannot be told apart by their end alone",
    "diayn": "skills told apart by every state that they visit",
    "metra": "skills that go far in a space of temporal distances",
    "rnd": "seeks states where a random network is hard to imitate",
    "curiosity_inverse": "seeks surprise, in features that predict actions",
    "curiosity_random": "seeks surprise, in random features",
    "ngu": "seeks what is new in this episode and rare in all",
    "apt": "seeks states far from their nearest neighbours",
    "random": "a uniformly random action at every step",
    "random_held": "uniformly random actions, each held for 5 steps",
    "task": "Q(λ) on the environment's reward",
    "task_ez": "the same, holding random actions for random times",
    "task_eddict": "the same, with EDDICT playing half of the options",
}


def find(method: Any) -> "tuple[str, type[Method]]":
    """The recorded name and the class of a method given as a name, `module:Class` or a class."""
    from eddict.learning.method import Method  # loads JAX

    name, kind = user_code.find_class("method", method, __name__, METHODS)
    is_method = isinstance(kind, type) and issubclass(kind, Method)
    if not is_method or "__dataclass_fields__" not in vars(kind):
        raise UsageError(f"{name} must be a subclass of Method with @dataclass(frozen=True)")
    return name, kind
