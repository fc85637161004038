"""The run that stands for a group in pictures. Codes of different seeds share no axes."""

from typing import NamedTuple

import numpy as np

from eddict.acting.evaluation import Map
from eddict.reporting.groups import Group
from eddict.store.pictures import Pictures


class Showcase(NamedTuple):
    title: str
    colour: str
    states: Map | None
    pictures: Pictures | None
    paths: np.ndarray | None = None

    @classmethod
    def of(cls, group: Group, colour: str) -> "Showcase":
        """The lowest seed that has the most to show, so that nobody picks the prettiest."""
        run = max(group.runs, key=lambda run: (run.folder.pictures.exists(), bool(run.states)))
        title = f"{group.label}, seed {run.seed}"
        return cls(title, colour, run.states, run.read_pictures(), run.read_paths())
