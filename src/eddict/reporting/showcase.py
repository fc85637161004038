"""The run that stands for a group in pictures. Codes of different seeds share no axes."""

from typing import NamedTuple

import numpy as np

from eddict.acting.evaluation import Map
from eddict.reporting.groups import Group
from eddict.reporting.terms import FOOTAGE, UNKNOWN_FOOTAGE
from eddict.store.pictures import Pictures


class Showcase(NamedTuple):
    title: str
    states: Map | None
    pictures: Pictures | None
    paths: np.ndarray | None = None
    footage: str = ""  # what its frames show

    @classmethod
    def of(cls, group: Group) -> "Showcase":
        """The lowest seed that has the most to show, so that nobody picks the prettiest."""
        run = max(group.runs, key=lambda run: (run.folder.pictures.exists(), bool(run.states)))
        title = f"{group.label}, seed {run.seed}"
        return cls(title, run.states, run.read_pictures(), run.read_paths(), run.footage)

    @property
    def about_frames(self) -> str:
        return FOOTAGE.get(self.footage, UNKNOWN_FOOTAGE)
