"""What a report says, and in which order."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eddict.reporting import results
from eddict.reporting.blocks import Block, Facts, Flags, Folded, Glossary, PointerMap, Text
from eddict.reporting.cautions import cautions
from eddict.reporting.curves import training_curves
from eddict.reporting.figures import Figure
from eddict.reporting.groups import Group, by_env, group_runs
from eddict.reporting.maps import code_maps, norm_against_distance
from eddict.reporting.opening import opening
from eddict.reporting.paths import skill_paths
from eddict.reporting.scenes import heat_maps, norm_quartiles
from eddict.reporting.showcase import Showcase
from eddict.reporting.sources import Sources
from eddict.reporting.terms import FIGURES, Term
from eddict.reporting.text import show, show_setting

MAX_NAME = 60  # letters of an environment's name in that of a file


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Report(NamedTuple):
    title: str
    about: str
    sections: list[Section]

    def blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from (b.block if isinstance(b, Folded) else b for b in section.blocks)


def compose(sources: Sources) -> Report:
    groups = group_runs(sources.runs)
    galleries = list(_galleries(groups))
    # After the galleries, because pictures are read, and found damaged, only where shown.
    flags = [*sources.problems, *cautions(groups)]
    sections = [
        Section("Verdict", list(opening(groups))),
        Section("Cautions", [Flags(flags)] if flags else []),
        Section("Results", list(_tables(groups))),
        *galleries,
        Section("Training", list(training_curves(groups))),
        Section("Details", list(_details(groups))),
    ]
    return Report(sources.title or _title(groups), sources.about, [s for s in sections if s.blocks])


def _title(groups: Sequence[Group]) -> str:
    if len(groups) == 1:
        return groups[0].describe()
    runs, envs = sum(len(group.runs) for group in groups), list(by_env(groups))
    return f"{runs} runs on {envs[0] if len(envs) == 1 else f'{len(envs)} environments'}"


def _tables(groups: Sequence[Group]) -> Iterator[Block]:
    makers = {
        "Coverage and return": results.exploration,
        "Across environments": results.across_environments,
        "Codes": results.codes,
    }
    for title, make in makers.items():
        if (table := make(groups)).rows:
            yield from (Text(title, "h3"), table.without_empty_columns())


def _galleries(groups: Sequence[Group]) -> Iterator[Section]:
    stems = set[str]()
    for env, rivals in by_env(groups).items():
        cases = [Showcase.of(group) for group in rivals]
        makers = (skill_paths, code_maps, norm_quartiles, heat_maps, norm_against_distance)
        drawn = [block for make in makers for block in make(cases)]
        stems.add(stem := _file_stem(env, taken=stems))
        for figure in (block for block in drawn if isinstance(block, Figure)):
            figure.name = f"{stem}-{figure.name}"
        maps = [
            PointerMap(case.title, case.about_frames, case.pictures.codes, case.pictures.frames)
            for case in cases
            if case.pictures and case.pictures.frames
        ]
        invitation = [
            Text("The map", "h3"),
            Text(
                "Each dot is the code of one state. Point at one, tap it or use the arrow keys, "
                "to see that state's frame beside the map."
            ),
        ]
        yield Section(f"Pictures of {env}", [*invitation * bool(maps), *maps, *drawn])


def _file_stem(env: str, taken: set[str]) -> str:
    """Safe on any file system. Only a number that settles a clash follows two hyphens."""
    stem = re.sub(r"[^a-z0-9_]+", "-", env.lower())[:MAX_NAME].strip("-") or "env"
    return f"{stem}--{len(taken) + 1}" if stem in taken else stem


def _details(groups: Sequence[Group]) -> Iterator[Block]:
    runs = results.each_run(groups)
    if len(runs.rows) > 1:
        yield Folded("The figures of each run", runs.without_empty_columns())
    elif runs.rows:
        [figures] = [run.figures for group in groups for run in group.finished]
        summary = [
            Term(f"{name}: {show(figures[name])}", term.meaning)
            for name, term in FIGURES.items()
            if name in figures
        ]
        yield Folded("Every figure of the run", Glossary(summary))
    if groups:
        yield Text("The settings are flags of eddict train, which --help-all explains.")
    for group in groups:
        settings = {name: show_setting(value) for name, value in group.settings.items()}
        del settings["seed"]
        yield Folded(f"The settings of {group.describe()}", Facts(settings))
