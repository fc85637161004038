"""A Matplotlib figure as part of a page, whose font and light or dark colours it takes on."""

import io
import re

from matplotlib.figure import Figure

DPI = 140  # of what is drawn as pixels


def inline_svg(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(file, format="svg", dpi=DPI, transparent=True)
    svg = file.getvalue()
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"(?s)<(metadata|style)\b.*?</\1>", "", svg)
    svg = re.sub(r'(?<=<g) id="[^"]*"| xmlns\S*="[^"]*"|\s*font-family:[^;"]*;?', "", svg)
    svg = re.sub(r"(?<=: )#[0-9a-f]{6}\b", _themed, svg)
    return re.sub(r"\s*\n\s*", " ", svg)


def _themed(colour: re.Match[str]) -> str:
    if colour[0] == "#000000":
        return "currentColor"
    return f"color-mix(in srgb, {colour[0]} var(--saturation), white)"
