"""`study.json`: which study a folder holds, and the runs that its report shows."""

import hashlib
import json
import os
from dataclasses import asdict, replace
from pathlib import Path

from eddict.errors import UsageError
from eddict.reporting.sources import STUDY_FORMAT, StudyIndex, read_study
from eddict.store.disk import write_whole
from eddict.store.folder import STUDY, RunFolder
from eddict.studies.design import Design
from eddict.training import claim
from eddict.training.config_files import read_document


def plan_index(design: Design, file: Path, folder: Path) -> StudyIndex:
    """The design's runs, and those that the folder has from before. Refuses another study."""
    content = json.dumps(read_document(file), sort_keys=True, default=str).encode()
    new = StudyIndex(
        [f"runs/{run.name}" for run in design.runs],
        design.title,
        design.about,
        file=os.path.relpath(file.resolve(), folder.resolve()),
        checksum=hashlib.sha256(content).hexdigest(),
    )
    if not (folder / STUDY).exists():
        claim.refuse_occupied(folder, "study")
        return new
    old = read_study(folder / STUDY)
    # A study may be edited where it is, or be moved. After both, it must have all its runs still.
    has_moved = not (folder / old.file).exists() and set(old.runs) <= set(new.runs)
    is_akin = old.title == new.title and (has_moved or not old.file)
    if not (old.file == new.file or old.checksum == new.checksum or is_akin):
        source = os.path.normpath(folder / old.file) if old.file else "another file"
        raise UsageError(
            f"{folder} holds another study, {old.title!r} from {source}. Choose another folder "
            "with --out."
        )
    started = [name for name in old.runs if RunFolder(folder / name).contents()]
    others = set(old.runs) - set(new.runs)
    return replace(
        new,
        runs=new.runs + [name for name in started if name in others],
        failed={name: why for name, why in old.failed.items() if name in others & set(started)},
    )


def write_index(index: StudyIndex, folder: Path) -> None:
    document = {"format": STUDY_FORMAT, **asdict(index)}
    write_whole(folder / STUDY, json.dumps(document, indent=2).encode() + b"\n")
