"""One run, as a report reads it. What is damaged is left out and noted, not raised."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from eddict.acting.evaluation import Map
from eddict.envs.identity import Identity
from eddict.errors import UsageError
from eddict.store.folder import RunFolder, numbers_in
from eddict.store.manifest import Manifest
from eddict.store.migrations import upgrade_codes, upgrade_config
from eddict.store.pictures import Pictures

_DAMAGE = (
    OSError,
    ValueError,
    TypeError,
    OverflowError,
    LookupError,
    AttributeError,
    SafetensorError,
)


class Curve(NamedTuple):
    frames: np.ndarray  # [n]
    values: np.ndarray  # [n]


@dataclass(eq=False)
class Run:
    """A list among the metrics, such as `position_r2`, is read as `position_r2/0` and so on."""

    name: str
    folder: RunFolder
    settings: dict[str, Any]
    figures: dict[str, float] = field(default_factory=dict)  # none until it has finished
    curves: dict[str, Curve] = field(default_factory=dict)
    controls: dict[str, dict[str, float]] = field(default_factory=dict)  # their figures, by name
    reads_reward: bool = False
    default_frames: int = 0  # the budget that it would have had by default; 0 if unknown
    footage: str = ""  # what its frames show
    states: Map | None = None
    unready: str = ""  # why it was not evaluated, if it ended within a warm-up
    identity: Identity | None = None  # of its environment
    versions: list[dict[str, str]] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    _spoiled: set[Path] = field(default_factory=set)  # the files that `damage` names

    @classmethod
    def read(cls, name: str, path: Path) -> "Run":
        """Raises only if the settings cannot be read, since nothing else says what a run is."""
        folder = RunFolder(path)
        try:
            manifest = folder.read_manifest()
        except UsageError as error:
            run = cls(name, folder, _read_settings(folder, Manifest()), damage=[str(error)])
        else:
            run = cls(name, folder, _read_settings(folder, manifest), versions=manifest.versions)
            run.identity = folder.read_identity()
            if isinstance(budget := manifest.defaults.get("frames"), int):
                run.default_frames = budget
            for file, problem in folder.damage().items():
                run.damage.append(f"{file.relative_to(folder.path)} {problem}")
                run._spoiled.add(file)
        with run._reading(folder.summary):
            summary = folder.read_summary()
            if "train_frames" not in dict(numbers_in(summary)):
                raise ValueError("it has no train_frames")
            if folder.summary not in run._spoiled:
                run._take(summary)
        points: dict[str, list[float]] = defaultdict(list)
        with run._reading(folder.metrics):
            for line in folder.read_metrics():
                frames = int(line["frames"])
                for metric, value in numbers_in(line):
                    points[metric] += frames, value
        run.curves = {metric: Curve(*np.reshape(xy, (-1, 2)).T) for metric, xy in points.items()}
        if cumulative := run.curves.get("cumulative_coverage"):
            for value in cumulative.values[cumulative.frames == run.figures.get("train_frames")]:
                run.figures["cumulative_coverage"] = int(value)
        with run._reading(folder.codes):
            if folder.codes not in run._spoiled:
                states = Map(**upgrade_codes(safetensors.numpy.load_file(folder.codes)))
                _check_codes(states.codes, states)
                run.states = states if len(states.codes) else None
        return run

    @property
    def seed(self) -> int:
        return int(self.settings["seed"])

    @property
    def finished(self) -> bool:
        return bool(self.figures)

    @property
    def logged(self) -> int:
        """The frames of its last line of metrics."""
        return int(self.curves["frames"].values[-1]) if "frames" in self.curves else 0

    @property
    def frames(self) -> int:
        """The budget if it was reached, since the last round overshoots; or what was trained."""
        trained, budget = self.figures.get("train_frames", self.logged), self.settings.get("frames")
        return int(min(trained, budget) if isinstance(budget, int) and budget else trained)

    @property
    def position_r2(self) -> list[float]:
        return [r2 for name, r2 in self.figures.items() if name.startswith("position_r2/")]

    def read_paths(self) -> np.ndarray | None:
        """[episodes, steps, P]: the true positions behind `policy_coverage`."""
        with self._reading(file := self.folder.paths):
            if file not in self._spoiled:
                return safetensors.numpy.load_file(file)["positions"]
        return None

    def read_pictures(self) -> Pictures | None:
        """Read on demand, because a report shows the pictures of only a few runs."""
        with self._reading(self.folder.pictures):
            pictures = Pictures.read(self.folder.pictures)
            _check_codes(pictures.codes, [pictures.frames])
            return None if self.folder.pictures in self._spoiled else pictures
        return None

    def _take(self, summary: dict[str, Any]) -> None:
        self.controls = {name: _figures(c) for name, c in summary.get("controls", {}).items()}
        # A summary without it is from a version in which the name said so.
        was_task = self.settings["method"].startswith("task")
        self.reads_reward = bool(summary.pop("reads_reward", was_task))
        self.unready, self.footage = (str(summary.get(key, "")) for key in ("unready", "footage"))
        self.figures = _figures(summary)

    @contextmanager
    def _reading(self, file: Path) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            if file.exists() and file not in self._spoiled:
                reason = getattr(error, "strerror", None) or error
                self.damage.append(f"{file.name} is damaged ({reason})")


def _figures(record: dict[str, Any]) -> dict[str, float]:
    errors = {f"standard_errors/{k}": v for k, v in record.get("standard_errors", {}).items()}
    return dict(numbers_in(record | errors))


def _read_settings(folder: RunFolder, manifest: Manifest) -> dict[str, Any]:
    try:
        settings = upgrade_config(manifest.settings or folder.read_config_file())
    except OSError as error:
        raise UsageError(f"cannot read {folder.config}: {error.strerror}") from None
    for name, kind in (("env", str), ("method", str), ("seed", int)):
        if not isinstance(settings.get(name), kind):
            raise UsageError(f"{folder.config} is not a run's: it has no {name}")
    # Settings are compared and hashed, which a list or a table could not be.
    return {
        name: value if isinstance(value, str | int | float) else json.dumps(value, default=str)
        for name, value in settings.items()
    }


def _check_codes(codes: np.ndarray, columns: Any) -> None:
    if codes.ndim != 2 or any(len(column) != len(codes) for column in columns):
        raise ValueError("its arrays do not match")
    if not np.isfinite(codes).all():
        raise ValueError("its codes are not finite")
