"""Explorers choose the skills that an agent plays. They are imported on demand, as methods are."""

from typing import TYPE_CHECKING, Any

from eddict import user_code
from eddict.errors import UsageError

if TYPE_CHECKING:
    from eddict.exploring.explorer import Explorer

EXPLORERS = {
    "uniform": "skills from the method's prior, as in the paper",
    "frontier": "offsets towards the codes that this episode has visited least",
    "graph": "trips to the places that all of training has visited least, then as frontier",
}


def find(explore: Any) -> "tuple[str, type[Explorer]]":
    """The recorded name and the class of an explorer given as a name, `module:Class` or a class."""
    from eddict.exploring.explorer import Explorer  # loads JAX

    name, kind = user_code.find_class("explore", explore, __name__, EXPLORERS)
    if not (isinstance(kind, type) and issubclass(kind, Explorer)):
        raise UsageError(f"{name} must be a subclass of Explorer")
    return name, kind
