"""The parts of a page that are only words. Each escapes its own."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple, Protocol


class Block(Protocol):
    def html(self) -> str: ...


class Text(NamedTuple):
    words: str
    tag: str = "p"

    def html(self) -> str:
        return f"<{self.tag}>{escape(self.words)}</{self.tag}>"


class Flags(NamedTuple):
    items: Sequence[str]

    def html(self) -> str:
        return f'<ul class="flags">{"".join(Text(item, "li").html() for item in self.items)}</ul>'


class Facts(NamedTuple):
    values: Mapping[str, str]

    def html(self) -> str:
        pairs = (Text(k, "dt").html() + Text(v, "dd").html() for k, v in self.values.items())
        return f"<dl>{''.join(f'<div>{pair}</div>' for pair in pairs)}</dl>"


class Folded(NamedTuple):
    """Hidden until the reader asks for it."""

    summary: str
    block: Block

    def html(self) -> str:
        return f"<details>{Text(self.summary, 'summary').html()}{self.block.html()}</details>"
