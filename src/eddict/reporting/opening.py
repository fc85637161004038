"""The top of a report: each verdict, and the one picture that shows it."""

from collections.abc import Iterator, Sequence

from eddict.reporting import terms
from eddict.reporting.blocks import Bar, BarChart, Bars, Block, Card, Glossary, Text
from eddict.reporting.comparison import Comparison, Score, compare, pool
from eddict.reporting.groups import Group, by_env, finished
from eddict.reporting.published import CONTROLS
from eddict.reporting.verdict import Outcome, judge

# With each, the scores that need no measuring.
_CONTROL_SCALES = {
    "steering": {"standing still": 0.0, "reaching every goal": 1.0},
    "code_error": {"standing still": 0.5, "reaching every goal": 0.0},
}
_TALLIES = {
    Outcome.WORKED: "worked",
    Outcome.PARTLY: "partly worked",
    Outcome.FAILED: "failed",
    Outcome.UNKNOWN: "cannot be judged",
}


def opening(groups: Sequence[Group]) -> Iterator[Block]:
    envs = by_env(groups)
    learners = [group for group in groups if group.method not in CONTROLS]
    verdicts = {group: judge(group, envs[group.env]) for group in learners or groups}
    if len(learners) > 1:
        outcomes = [verdict.outcome for verdict in verdicts.values()]
        tally = [f"{outcomes.count(o)} {words}" for o, words in _TALLIES.items() if o in outcomes]
        yield Text(f"There is a verdict for each method on each environment: {', '.join(tally)}.")
    for env, rivals in envs.items():
        if len(envs) > 1:
            yield Text(env, "h3")
        for group in filter(verdicts.__contains__, rivals):
            yield Card(group.describe() if len(groups) > 1 else "", verdicts[group])
        if charts := [*_against_controls(finished(rivals)), *_of_control(finished(rivals))]:
            yield Bars(charts)
    if words := list(_words(groups)):
        yield Glossary(words)


def _against_controls(rivals: list[Group]) -> Iterator[BarChart]:
    """One chart for each figure that a verdict rests on. Each control has its best score."""
    by_metric: dict[str, dict[str, Comparison]] = {}
    for group in rivals:
        if group.method not in CONTROLS and (found := compare(group.finished, rivals)):
            by_metric.setdefault(found.metric, {})[group.label] = found
    for metric, comparisons in by_metric.items():
        bars = [Bar(label, found.own.value) for label, found in comparisons.items()]
        for name in CONTROLS:
            if scores := [c.controls[name] for c in comparisons.values() if c.controls]:
                best = max(scores, key=lambda score: score.value)
                bars.append(Bar(name + _episodes(best, metric), best.value, is_reference=True))
        if len(bars) > 1:
            yield BarChart(terms.FIGURES[metric], "more is better", bars)


def _episodes(score: Score, metric: str) -> str:
    if metric == "policy_coverage" or not score.episodes:
        return ""
    return f", over {score.episodes} episode{'s' * (score.episodes > 1)}"


def _of_control(rivals: list[Group]) -> Iterator[BarChart]:
    for metric, scale in _CONTROL_SCALES.items():
        scores = {g.label: pool([run.figures for run in g.runs], metric) for g in rivals}
        if bars := [Bar(label, score.value) for label, score in scores.items() if score]:
            bars += [Bar(name, value, is_reference=True) for name, value in scale.items()]
            better = "more" if metric == "steering" else "less"
            yield BarChart(terms.FIGURES[metric], f"{better} is better", bars)
            return


def _words(groups: Sequence[Group]) -> Iterator[terms.Term]:
    runs = [run for group in groups for run in group.runs]
    figures = {name for run in runs for name in run.figures}
    uses = {
        terms.RANDOM_CONTROLS: bool(figures),
        terms.POSITION: "episodic_coverage" in figures,
        terms.CODE: "code_error" in figures or any(run.states for run in runs),
        terms.OPTION: "code_error" in figures,
        terms.DISTRACTOR: "distractor_r2/0" in figures,
    }
    return (term for term, is_used in uses.items() if is_used)
