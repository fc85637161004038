"""Finding the runs that a user names: each path is a run, a study or a folder of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from eddict.errors import UsageError
from eddict.reporting.destination import MANIFEST
from eddict.reporting.run import Run
from eddict.store.disk import read_json
from eddict.store.folder import STUDY, RunFolder

STUDY_FORMAT = 1
SEARCH_DEPTH = 3


@dataclass
class Sources:
    title: str = ""
    about: str = ""
    runs: list[Run] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class StudyIndex:
    runs: list[str]
    title: str = ""
    about: str = ""
    failed: dict[str, str] = field(default_factory=dict)
    file: str = ""  # that describes the study, relative to its folder
    checksum: str = ""  # of what that file says


def find_runs(paths: Sequence[Path]) -> Sources:
    """Reads each run once. One that cannot be read is a problem to show, unless all are."""
    sources, studies = Sources(), []
    names: dict[Path, str] = {}  # of each run's resolved folder
    for path in _without_leftovers(paths):
        if not path.is_dir():
            reason = "is not a folder" if path.exists() else "does not exist"
            raise UsageError(f"{path} {reason}; give the folder of a run or of a study")
        if (path / STUDY).exists():
            studies.append(study := read_study(path / STUDY))
            found = list(_listed(path, study, sources.problems))
        elif not (found := list(_search(path, SEARCH_DEPTH))):
            raise UsageError(f"{path} holds no run: it has no config.toml and no {STUDY}")
        for folder in found:
            alone = len(paths) == 1 and folder != path
            names.setdefault(folder.resolve(), str(folder.relative_to(path) if alone else folder))
    for folder, name in names.items():
        try:
            sources.runs.append(Run.read(name, folder))
        except UsageError as error:
            if len(names) == 1 and not studies:
                raise
            sources.problems.append(f"{name} is left out: {error}")
    if not sources.runs and not studies:
        raise UsageError(f"none of the runs can be read. {sources.problems[0]}")
    if len(paths) == len(studies) == 1:
        sources.title, sources.about = studies[0].title, studies[0].about
    return sources


def _without_leftovers(paths: Sequence[Path]) -> Sequence[Path]:
    """`DIR/*` also names the files among the runs, and the exports of an earlier report."""
    return [p for p in paths if not (p.is_file() or (p / MANIFEST).is_file())] or paths


def _search(path: Path, depth: int) -> Iterator[Path]:
    folder = RunFolder(path)
    if any(
        file.exists() for file in (folder.config, folder.metrics, folder.summary, folder.manifest)
    ):
        yield path
    elif depth:
        for child in sorted(path.glob("[!.]*/")):
            yield from _search(child, depth - 1)


def _listed(path: Path, study: StudyIndex, problems: list[str]) -> Iterator[Path]:
    for name in dict.fromkeys([*study.runs, *study.failed]):
        started = list(_search(path / name, depth=0))
        if name in study.failed:
            problems.append(f"{name} failed: {study.failed[name]}")
        elif not started:
            problems.append(f"{name} is in the study, but has not started.")
        yield from started


def read_study(file: Path) -> StudyIndex:
    saved = read_json(file, "format")
    try:
        if saved["format"] > STUDY_FORMAT:
            raise ValueError(f"it has format {saved['format']}, so it needs a newer eddict")
        study = msgspec.convert(saved, StudyIndex)
        if any(Path(run).is_absolute() for run in [*study.runs, *study.failed]):
            raise ValueError("its runs must be folders relative to the study's")
    except (TypeError, ValueError) as error:
        raise UsageError(f"cannot read {file}: {error}") from None
    return study
