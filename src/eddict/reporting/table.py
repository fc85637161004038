"""A table, and its four forms. In each of them a name stays text, whatever it holds."""

import csv
import html
import io
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from eddict.reporting.estimates import Estimate
from eddict.reporting.terms import FIGURES, FRAMES, Term
from eddict.reporting.text import one_line, show_count, show_number


class Count(int):
    """A number of frames, which people read as 250M."""


Cell = str | int | Estimate | None


class Row(NamedTuple):
    cells: list[Cell]
    quoted: bool = False  # it does not come from the report's runs


class Table(NamedTuple):
    name: str  # of its files
    columns: list[str]
    rows: list[Row]
    notes: list[str]

    def without_empty_columns(self) -> "Table":
        return self._with_columns(lambda cells: any(cell is not None for cell in cells))

    def for_page(self) -> "Table":
        """Without a figure that is 0 throughout, such as the return where nothing pays."""

        def is_shown(cells: list[Cell]) -> bool:
            return any(c.value if isinstance(c, Estimate) else c is not None for c in cells)

        table = self._with_columns(is_shown)
        hidden = [title for title in self.columns if title not in table.columns]
        notes = [f"{title} is 0 throughout, and is left out." for title in hidden]
        return table._replace(notes=[*notes, *self.notes])

    @property
    def terms(self) -> list[Term]:
        return [term for term in (FRAMES, *FIGURES.values()) if term.title in self.columns]

    def html(self) -> str:
        """Each cell names its column, for a page that is too narrow to show them side by side."""
        head, *body = self._texts(html.escape, "<strong>{}</strong>", "<small>{}</small>")
        kinds = ["name" if is_text else "number" for is_text in self._are_text()]
        titles = "".join(f'<th class="{k}">{t}</th>' for k, t in zip(kinds, head, strict=True))
        lines = [f"<thead><tr>{titles}</tr></thead>"]
        for above, row, texts in zip([None, *self.rows], self.rows, body, strict=False):
            opens = above is None or above.cells[0] != row.cells[0]
            classes = " ".join(["opens"] * opens + ["quoted"] * row.quoted)
            cells = "".join(
                f'<td class="{kind}{" empty" * (cell is None)}" data-title="{title}">{text}</td>'
                for kind, title, text, cell in zip(kinds, head, texts, row.cells, strict=True)
            )
            lines.append(f'<tr class="{classes}">{cells}</tr>')
        return "<table>\n" + "\n".join(lines) + "\n</table>"

    def markdown(self) -> str:
        head, *body = self._texts(_escape_markdown, "**{}**", "{}")
        rule = ["---" if is_text else "---:" for is_text in self._are_text()]
        lines = [f"| {' | '.join(texts)} |\n" for texts in (head, rule, *body)]
        return "".join([*lines, *(f"\n{_escape_markdown(note)}\n" for note in self._all_notes())])

    def latex(self) -> str:
        texts = self._texts(_escape_latex, r"\textbf{{{}}}", r"{{\scriptsize {}}}")
        head, *body = (" & ".join(row) + r" \\" for row in texts)
        aligns = "".join("l" if is_text else "r" for is_text in self._are_text())
        lines = [
            *(f"% {one_line(note)}" for note in self._all_notes()),
            *(rf"\begin{{tabular}}{{{aligns}}}", r"\hline", head, r"\hline"),
            *(*body, r"\hline", r"\end{tabular}"),
        ]
        return "\n".join(lines) + "\n"

    def csv(self) -> str:
        """For programs: an estimate is three columns, and numbers are not abbreviated."""
        columns: list[Sequence[str]] = []
        for index, title in enumerate(self.columns):
            cells, key = self._column(index), re.sub(r"\W+", "_", title.lower().replace("²", "2"))
            if not any(isinstance(cell, Estimate) for cell in cells):
                columns.append([key, *map(_escape_csv, cells)])
                continue
            columns += zip((key, f"{key}_low", f"{key}_high"), *map(_triple, cells), strict=True)
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows(zip(*columns, strict=True))
        return file.getvalue()

    def _all_notes(self) -> list[str]:
        return [*(f"{title}: {meaning}" for title, meaning in self.terms), *self.notes]

    def _with_columns(self, is_kept: Callable[[list[Cell]], bool]) -> "Table":
        used = [i for i in range(len(self.columns)) if is_kept(self._column(i))]
        rows = [row._replace(cells=[row.cells[i] for i in used]) for row in self.rows]
        return self._replace(columns=[self.columns[i] for i in used], rows=rows)

    def _column(self, index: int) -> list[Cell]:
        return [row.cells[index] for row in self.rows]

    def _are_text(self) -> list[bool]:
        return [any(isinstance(c, str) for c in self._column(i)) for i in range(len(self.columns))]

    def _texts(self, escape: Callable[[str], str], bold: str, small: str) -> list[list[str]]:
        """The header, then the rows."""

        def text(cell: Cell) -> str:
            if cell is None:
                return "-"
            if isinstance(cell, str):
                return escape(one_line(cell))
            if not isinstance(cell, Estimate):
                return show_count(cell) if isinstance(cell, Count) else str(cell)
            value = bold.format(show_number(cell.value)) if cell.best else show_number(cell.value)
            if cell.interval is None:
                return value
            low, high = cell.interval
            ends, spread = (
                f"({show_number(low)} to {show_number(high)})",
                f"± {(high - low) / 2:,g}",
            )
            return f"{value} {small.format(ends if cell.seeds else escape(spread))}"

        header: list[Cell] = [*self.columns]
        return [[*map(text, cells)] for cells in (header, *(row.cells for row in self.rows))]


def _triple(cell: Cell) -> list[str]:
    numbers = [cell.value, *(cell.interval or ())] if isinstance(cell, Estimate) else []
    return [*(f"{number:z.8g}" for number in numbers), "", "", ""][:3]


def _escape_csv(cell: Cell) -> str:
    """A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first."""
    text = "" if cell is None else one_line(str(cell))
    return "'" + text if isinstance(cell, str) and re.match(r"\s*[-+=@]", text) else text


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~$&#]", r"\\\g<0>", one_line(text))


_LATEX = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},  # after \\, these would be its options
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "²": r"$^2$",
    }
)


def _escape_latex(text: str) -> str:
    return text.translate(_LATEX)
