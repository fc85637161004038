"""A report as one HTML file that needs nothing else. The template escapes every text."""

import base64
import html
import re

import jinja2

from eddict.reporting.contents import Report
from eddict.reporting.text import show_number

MARK = '<meta name="generator" content="eddict">'


def render(report: Report) -> bytes:
    loader = jinja2.PackageLoader("eddict.reporting", "")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.filters["number"] = show_number
    templates.filters["flags"] = _mark_flags
    page = templates.get_template("page.html").render(report=report, mark=MARK)
    return page.encode(errors="replace")  # a folder's name need not be Unicode


def _mark_flags(text: str) -> str:
    """As HTML, in which no line breaks after a flag's hyphens."""
    flag = r"(?<![\w-])--[a-z-]{1,24}\b"
    return re.sub(flag, r"<code>\g<0></code>", html.escape(text))
