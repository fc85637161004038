"""The figures that stand beside a result: the paper's, and our own count of two random controls.

The paper is Hansen et al. (2021), "Entropic Desired Dynamics for Intrinsic Control". Its agents
see pixels. Each triple is episodic coverage, lifetime coverage and return.
"""

from typing import NamedTuple

from eddict.reporting.estimates import Estimate

METRICS = ("episodic_coverage", "lifetime_coverage", "return")
CONTROLS = ("random", "random_held")

Figure = float | tuple[float, float]  # a value, or a value and its ±

# The final paper: the better of d = 2 and d = 4.
_FINAL: dict[str, dict[str, tuple[Figure, Figure, Figure]]] = {
    "berzerk": {
        "eddict": ((397, 76), (71_000, 2300), (453, 29)),
        "eddict_delta": ((553, 160), (14_400, 1900), (546, 74)),
        "rvic": ((160, 17), (37_600, 3800), (151, 15)),
    },
    "hero": {
        "eddict": ((2180, 200), (37_600, 2200), (1280, 130)),
        "eddict_delta": ((991, 49), (24_600, 940), (90.1, 20)),
        "rvic": ((2820, 460), (38_800, 1900), (1220, 480)),
    },
    "montezuma_revenge": {
        "eddict": ((944, 170), (7890, 650), (25.2, 5.9)),
        "eddict_delta": ((684, 59), (4720, 72), 0),
        "rvic": ((684, 95), (5900, 250), 0.00314),
    },
    "ms_pacman": {
        "eddict": ((355, 33), 1720, (602, 83)),
        "eddict_delta": ((269, 25), 1720, (377, 67)),
        "rvic": ((283, 20), 1720, (391, 51)),
    },
    "private_eye": {
        "eddict": ((4740, 170), (87_200, 21), (73.3, 1100)),
        "eddict_delta": ((4380, 320), (85_100, 2100), (-245, 86)),
        "rvic": ((3400, 740), (85_100, 1700), (-63, 240)),
    },
    "seaquest": {
        "eddict": ((1820, 160), 10_900, (389, 32)),
        "eddict_delta": ((1520, 160), 10_900, (232, 18)),
        "rvic": ((670, 160), 10_900, (101, 46)),
    },
}

# The submission, which has the only figures for VIC.
_SUBMITTED: dict[str, dict[str, tuple[Figure, Figure, Figure]]] = {
    "berzerk": {
        "eddict": (340, 33_500, 427),
        "eddict_delta": (430, 10_200, 500),
        "vic": (150, 11_500, 341),
        "rvic": (130, 22_600, 133),
    },
    "hero": {
        "eddict": (1620, 26_800, 649),
        "eddict_delta": (820, 19_200, 214),
        "vic": (1030, 18_400, 176),
        "rvic": (2780, 29_800, 1400),
    },
    "montezuma_revenge": {
        "eddict": (750, 6110, 5.49),
        "eddict_delta": (590, 4440, 0),
        "vic": (390, 4000, 0),
        "rvic": (480, 5370, 0),
    },
    "ms_pacman": {
        "eddict": (320, 1720, 503),
        "eddict_delta": (320, 1720, 518),
        "vic": (320, 1720, 490),
        "rvic": (310, 1720, 453),
    },
    "private_eye": {
        "eddict": (4990, 85_700, 1030),
        "eddict_delta": (4310, 70_800, -54.3),
        "vic": (3950, 72_800, 345),
        "rvic": (4850, 79_300, -560),
    },
    "seaquest": {
        "eddict": (1460, 10_900, 264),
        "eddict_delta": (1320, 10_900, 203),
        "vic": (1100, 10_900, 152),
        "rvic": (870, 10_900, 107),
    },
}

# Ours, not the paper's: the episodic coverage of each of `CONTROLS`, with no no-ops.
_CONTROLS = {
    "berzerk": (75, 59),
    "hero": (404, 893),
    "montezuma_revenge": (555, 252),
    "ms_pacman": (226, 367),
    "private_eye": (4346, 4368),
    "seaquest": (679, 498),
}


class Quote(NamedTuple):
    method: str
    source: str
    frames: int
    seeds: int | None
    figures: dict[str, Estimate]


def published(game: str) -> list[Quote]:
    """The paper's rows for a game, if it has any. The first is its headline."""
    editions = (("paper", 10**9, 10, _FINAL), ("paper's submission", 250 * 10**6, 3, _SUBMITTED))
    return [
        Quote(method, source, frames, seeds, _estimates(figures))
        for source, frames, seeds, table in editions
        for method, figures in table.get(game, {}).items()
    ]


def controls(game: str) -> list[Quote]:
    return [
        Quote(method, "our control, not the paper's", 90_000, None, _estimates((coverage,)))
        for method, coverage in zip(CONTROLS, _CONTROLS.get(game, ()), strict=False)
    ]


def _estimates(figures: tuple[Figure, ...]) -> dict[str, Estimate]:
    def estimate(figure: Figure) -> Estimate:
        if not isinstance(figure, tuple):
            return Estimate(figure)
        value, spread = figure
        return Estimate(value, (value - spread, value + spread))

    return dict(zip(METRICS, map(estimate, figures), strict=False))
