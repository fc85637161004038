"""A run's report: one HTML file that needs nothing else."""

import base64
import html
import io
from collections.abc import Mapping

from matplotlib.figure import Figure

from eddict.reporting.figures import code_map, learning_curves
from eddict.reporting.text import show
from eddict.runs.exhibits import read_codes
from eddict.runs.folder import RunFolder

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 76rem; margin: auto; padding: 1rem }}
img {{ max-width: 100% }}
dl {{ columns: 20rem; column-gap: 3rem }}
dl div {{ display: flex; justify-content: space-between; border-bottom: 1px solid #ddd }}
dd {{ font-variant-numeric: tabular-nums }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def _picture(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'


def _table(rows: Mapping[str, object]) -> str:
    cells = (
        f"<div><dt>{html.escape(name)}</dt><dd>{html.escape(str(value))}</dd></div>"
        for name, value in rows.items()
    )
    return f"<dl>{''.join(cells)}</dl>"


def write_report(folder: RunFolder) -> None:
    settings, summary = folder.read_config(), folder.read_summary()
    body = [_table({name: show(value) for name, value in summary.items() if value is not None})]
    if (states := read_codes(folder)) is not None:
        body += [
            "<h2>The map</h2>",
            "<p>Each dot is the code of one state. A smooth gradient means that the codes track "
            "that coordinate; a speckle means that they ignore it.</p>",
            _picture(code_map(states), "Codes, coloured by true position"),
        ]
    body += [
        "<h2>Training</h2>",
        _picture(learning_curves(list(folder.read_metrics())), "Metrics against training frames"),
        "<h2>Settings</h2>",
        _table(settings),
    ]
    title = html.escape(f"{settings['method']} on {settings['env']}, seed {settings['seed']}")
    folder.report.write_text(_PAGE.format(title=title, body="\n".join(body)), encoding="utf-8")
