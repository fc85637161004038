"""A report on disk: its page, and its figures and tables as files of their own."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from eddict.errors import UsageError
from eddict.reporting.contents import Report, compose
from eddict.reporting.destination import MANIFEST, StrPath, choose_file, write_file, write_files
from eddict.reporting.figures import Figure
from eddict.reporting.page import MARK, render
from eddict.reporting.sources import find_runs
from eddict.reporting.table import Table
from eddict.store.disk import write_whole
from eddict.store.folder import RunFolder
from eddict.store.migrations import FIRST_PAGE_MARK


def report(runs: StrPath | Iterable[StrPath], out: StrPath | None = None) -> Path:
    """Writes a report, also on runs that are still training, and returns the path of its page.

    Beside `report.html`, a folder `report-files` gets each figure as PNG and PDF, and each table
    as CSV, Markdown and LaTeX.

    Args:
        runs: one or more folders, each a run, a study or a folder of runs.
        out: the page; by default `report.html` in a lone folder, or in the working one.
    """
    given = [runs] if isinstance(runs, str | os.PathLike) else runs
    paths = list(dict.fromkeys(Path(run).expanduser() for run in given))
    if not paths:
        raise UsageError("a report needs at least one run")
    sources = find_runs(paths)
    default = RunFolder(paths[0] if len(paths) == 1 else Path()).report
    page = choose_file(
        default if out is None else out, (".html", ".htm"), [MARK.encode(), FIRST_PAGE_MARK]
    )
    contents = compose(sources)
    write_files(_exports(page), dict(_files(contents)))
    write_file(page, render(contents))
    return page


def write_report(folder: RunFolder) -> None:
    """The page alone, which is all that training waits for, unless it has exports to agree with."""
    if (_exports(folder.report) / MANIFEST).exists():
        report(folder.path)
    else:
        write_whole(folder.report, render(compose(find_runs([folder.path]))))


def _exports(page: Path) -> Path:
    return page.with_name(f"{page.stem}-files")


def _files(contents: Report) -> Iterator[tuple[str, bytes]]:
    for block in contents.blocks():
        if isinstance(block, Figure):
            yield from ((f"{block.name}.png", block.png), (f"{block.name}.pdf", block.pdf))
        elif isinstance(block, Table):
            forms = {"csv": block.csv(), "md": block.markdown(), "tex": block.latex()}
            yield from ((f"{block.name}.{suffix}", text.encode()) for suffix, text in forms.items())
