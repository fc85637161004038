"""The tables of a report. They hold nothing that depends on timing or on where a run is."""

from collections.abc import Iterator, Sequence

from eddict.reporting import estimates
from eddict.reporting.cautions import inequalities
from eddict.reporting.estimates import Estimate
from eddict.reporting.groups import Group, by_env, finished, split
from eddict.reporting.published import CONTROLS, METRICS, Quote, controls, published
from eddict.reporting.table import Cell, Count, Row, Table
from eddict.reporting.terms import FIGURES

_EXPLORATION = ("episodic_coverage", "lifetime_coverage", "cumulative_coverage", "return")
_ON_ONE = ("policy_coverage", *_EXPLORATION, "rooms", "cumulative_rooms")
_CODES = (
    *("code_error", "steering", "mutual_information"),
    *("position_r2/0", "position_r2/1", "norm_correlation"),
)
_LOWER_IS_BETTER = {"code_error"}
_OURS = "these runs"

_INTERVALS = (
    f"In brackets: a {estimates.CONFIDENCE:.0%} Student's t interval over seeds. Bold: the best of "
    "these runs, if its interval overlaps no other's, budgets and protocols are equal, and each "
    f"has at least {estimates.SEEDS_TO_WIN} seeds."
)
_QUOTES = (
    "The paper's rows are from Hansen et al. (2021), with its own ±. What it calls lifetime "
    "coverage is under cumulative coverage: all that its evaluator saw during training, which is "
    "far more episodes than ours plays."
)
_MEASURED = "played after training"
_RAM = "The paper's agents saw pixels, so rows from RAM are not like for like with its rows."


def exploration(groups: Sequence[Group]) -> Table:
    rows: list[Row] = []
    for env, rivals in by_env(finished(groups)).items():
        for group, cells in zip(rivals, _means(rivals, _ON_ONE), strict=True):
            head: list[Cell] = [env, group.label, _source(group), Count(group.frames)]
            rows.append(Row([*head, len(group.finished), *cells]))
        rows += (measured := list(_measured_controls(rivals)))
        game, shown = rivals[0].settings["env"], {group.method for group in rivals}
        shown |= {str(row.cells[1]) for row in measured}
        quotes = [quote for quote in controls(game) if quote.method not in shown]
        for quote in [*quotes, *published(game)]:
            head = [env, quote.method, quote.source, _frames(quote), quote.seeds]
            rows.append(Row([*head, *map(quote.figures.get, _ON_ONE)], quoted=True))
    columns = ["Environment", "Method", "Source", "Frames", "Seeds", *_titles(_ON_ONE)]
    return Table("exploration", columns, rows, _notes(groups) + _quote_notes(groups))


def _measured_controls(rivals: list[Group]) -> Iterator[Row]:
    """As the runs recorded them, unless a control has runs of its own. A seed counts once."""
    for name in (name for name in CONTROLS if all(group.method != name for group in rivals)):
        runs = [run for group in rivals for run in group.finished if name in run.controls]
        if seeds := {run.seed: run.controls[name] for run in runs}.values():
            means = (estimates.mean([seed[m] for seed in seeds if m in seed]) for m in _ON_ONE)
            yield Row([rivals[0].env, name, _MEASURED, None, len(seeds), *means], quoted=True)


def codes(groups: Sequence[Group]) -> Table:
    rows = [
        Row([env, group.label, Count(group.frames), len(group.finished), *cells])
        for env, rivals in by_env(finished(groups)).items()
        for group, cells in zip(rivals, _means(rivals, _CODES), strict=True)
        if any(cells)
    ]
    columns = ["Environment", "Method", "Frames", "Seeds", *_titles(_CODES)]
    return Table("codes", columns, rows, _notes(groups))


def across_environments(groups: Sequence[Group]) -> Table:
    """Only environments that are played alike are pooled, and only a variant's own seeds."""
    suites = split(finished(groups), lambda group: group.protocol).values()
    rows = [row for suite in suites for row in _suite_rows(suite)]
    meaning = (
        "The interquartile mean over all seeds and environments. Each figure is first divided by "
        "the paper's for EDDICT at 1B frames, or, for environments not in the paper, by the "
        "largest mean in this report. A row of the paper's pools its means, not its seeds. "
        "A variant has no row unless it has one budget on several environments."
    )
    columns = ["Environments", "Method", "Source", "Frames", *_titles(_EXPLORATION)]
    notes = [meaning, *_notes(groups), *_quote_notes(groups)]
    return Table("across_environments", columns, rows, notes)


def each_run(groups: Sequence[Group]) -> Table:
    metrics = (*_ON_ONE, *_CODES)
    rows = []
    for group in groups:
        for run in group.finished:
            figures = (Estimate(run.figures[m]) if m in run.figures else None for m in metrics)
            rows.append(Row([group.env, group.label, run.seed, Count(run.frames), *figures]))
    return Table("runs", ["Environment", "Method", "Seed", "Frames", *_titles(metrics)], rows, [])


def _titles(metrics: Sequence[str]) -> list[str]:
    return [FIGURES[metric].title for metric in metrics]


def _frames(quote: Quote) -> Count | None:
    return Count(quote.frames) if quote.frames else None


def _source(group: Group) -> str:
    from_ram = group.settings.get("obs") == "ram" and group.method not in CONTROLS
    return f"{_OURS}, from RAM" if from_ram else _OURS


def _notes(groups: Sequence[Group]) -> list[str]:
    return [_INTERVALS] if any(len(group.finished) > 1 for group in groups) else []


def _quote_notes(groups: Sequence[Group]) -> list[str]:
    seen = {g.settings.get("obs") for g in finished(groups) if published(g.settings["env"])}
    return [_QUOTES] * bool(seen) + [_RAM] * ("ram" in seen)


def _means(rivals: list[Group], metrics: Sequence[str]) -> list[list[Estimate | None]]:
    columns = {m: [estimates.mean(group.values(m)) for group in rivals] for m in metrics}
    return _as_rows(columns, fair=not inequalities(rivals))


def _as_rows(columns: dict[str, list[Estimate | None]], fair: bool) -> list[list[Estimate | None]]:
    marked = (
        estimates.mark_best(column, lowest=metric in _LOWER_IS_BETTER) if fair else column
        for metric, column in columns.items()
    )
    return [list(row) for row in zip(*marked, strict=True)]


def _suite_rows(suite: list[Group]) -> Iterator[Row]:
    games = {env: rivals[0].settings["env"] for env, rivals in by_env(suite).items()}
    in_paper = all(map(published, games.values()))

    def unit(env: str, metric: str) -> float:
        if published(games[env]):
            quoted = metric if metric in METRICS else "cumulative_coverage"  # its only lifetime
            return published(games[env])[0].figures[quoted].value
        samples = filter(None, (group.values(metric) for group in suite if group.env == env))
        return max((abs(sum(values) / len(values)) for values in samples), default=0)

    def pool(values: dict[str, list[float]], metric: str) -> Estimate | None:
        units = {env: unit(env, metric) for env in values}
        if not all(values.values()) or not all(units.values()):
            return None
        return estimates.interquartile_mean([[v / units[e] for v in values[e]] for e in values])

    variants = [
        members
        for members in split(suite, lambda group: group.label).values()
        if len(members) > 1 and not inequalities(members)
    ]
    # Variants that were run on different environments are no rivals.
    for envs, rivals in split(variants, lambda members: tuple(g.env for g in members)).items():
        title, firsts = ", ".join(envs), [members[0] for members in rivals]
        columns = {
            metric: [pool({g.env: g.values(metric) for g in m}, metric) for m in rivals]
            for metric in _EXPLORATION
        }
        for first, cells in zip(firsts, _as_rows(columns, not inequalities(firsts)), strict=True):
            yield Row([title, first.label, _source(first), Count(first.frames), *cells])
        listed = [controls(games[env]) + published(games[env]) for env in envs]
        methods = {first.method for first in firsts}
        for quotes in zip(*listed, strict=True) if in_paper else ():
            if (quote := quotes[0]).method not in methods.intersection(CONTROLS):
                pooled = (pool(_quoted(envs, quotes, metric), metric) for metric in _EXPLORATION)
                head: list[Cell] = [title, quote.method, quote.source, _frames(quote)]
                yield Row([*head, *pooled], quoted=True)


def _quoted(envs: Sequence[str], quotes: Sequence[Quote], metric: str) -> dict[str, list[float]]:
    return {
        env: [quote.figures[metric].value] if metric in quote.figures else []
        for env, quote in zip(envs, quotes, strict=True)
    }
