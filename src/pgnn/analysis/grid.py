"""A table of text, and its Markdown form."""

import re
from dataclasses import dataclass

_MARKUP = re.compile(r"[\\|*`~$]|<(?=\S)|&(?=#?\w+;)|(?<=\])\(|(?<![^\W_])_")


class Bold(str):
    """A cell to be set in bold."""


class Remark(list[str]):
    """A row about the row above. It has one label, however many the others have."""


@dataclass(frozen=True)
class Grid:
    """The first `labels` columns hold names, and the rest hold numbers.

    Except in Markdown, a row may be a `Remark`, or a heading of one cell.
    """

    header: list[str]
    rows: list[list[str]]
    labels: int
    caption: list[str]

    def markdown(self) -> str:
        """Padded, so that it reads as well in a terminal as on a page."""
        lines = [[_markdown(cell) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        table = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
        caption = [_markdown(sentence) for sentence in self.caption if sentence]
        return "\n".join([table, *caption]) + "\n" * bool(caption)


def _markdown(cell: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", " ".join(cell.split()))
    return f"**{text}**" if isinstance(cell, Bold) else text
