"""A report as one HTML file that needs nothing else. The template escapes every text."""

import base64

import jinja2

from eddict.reporting.contents import Report

MARK = '<meta name="generator" content="eddict">'


def render(report: Report) -> bytes:
    loader = jinja2.PackageLoader("eddict.reporting", "")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    page = templates.get_template("page.html").render(report=report, mark=MARK)
    return page.encode(errors="replace")  # a folder's name need not be Unicode
