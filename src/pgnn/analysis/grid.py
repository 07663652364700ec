"""A table of text, and its Markdown and LaTeX forms."""

import re
import textwrap
from dataclasses import dataclass

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "†": r"$^\dagger$", "–": "--", "\n": " ", "\r": " "}
)


class Bold(str):
    """A cell to be set in bold."""


@dataclass(frozen=True)
class Grid:
    """The first `labels` columns hold names and are set flush left; the rest hold numbers.

    `notes` explain the cells. A `footnote` is a caveat, which even LaTeX prints.
    """

    header: list[str]
    rows: list[list[str]]
    labels: int
    notes: list[str]
    footnote: str = ""

    def markdown(self) -> str:
        """Padded, so that it reads as well in a terminal as on a page."""
        lines = [[_markdown(cell) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        table = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
        notes = list(filter(None, [*self.notes, self.footnote]))
        return "\n".join([table, *notes]) + "\n" * bool(notes)

    def latex(self) -> str:
        """A `tabular` for the booktabs package, with the notes as comments."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows])
        alignment = "l" * self.labels + "r" * (len(self.header) - self.labels)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
        lines.append(r"\bottomrule")
        for line in textwrap.wrap(self.footnote):
            cell = rf"\footnotesize {_latex(line)}"
            lines.append(rf"\multicolumn{{{len(self.header)}}}{{l}}{{{cell}}} \\")
        lines += [r"\end{tabular}", *(f"% {note}" for note in self.notes)]
        return "\n".join(lines) + "\n"


def _markdown(cell: str) -> str:
    text = re.sub(r"[\\|*`]|<(?=\S)|(?<=\])\(|(?<![^\W_])_", r"\\\g<0>", " ".join(cell.split()))
    return f"**{text}**" if isinstance(cell, Bold) else text


def _latex(cell: str) -> str:
    text = cell.translate(_LATEX)
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text
