"""Rebuild the tables of the README and the docs from results.csv.

With the path of an output folder, first write results.csv afresh from the runs in it. In a page,
`<!-- pgnn table ARGUMENTS -->` and `<!-- end -->` enclose what that command prints.
"""

import io
import re
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

from pgnn.cli import main

DOCS = Path(__file__).parent
RESULTS = DOCS / "results.csv"
PAGES = [DOCS.parent / "README.md", DOCS / "results.md"]
BLOCK = re.compile(r"(<!-- pgnn table (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(*arguments):
    with redirect_stdout(io.StringIO()) as text:
        if main(["table", *arguments]):
            sys.exit(1)
    return text.getvalue()


def rebuilt(page):
    def fill(block):
        return block[1] + table(str(RESULTS), *shlex.split(block[2])) + block[3]

    return BLOCK.sub(fill, page.read_text("utf-8"))


if __name__ == "__main__":
    for folder in sys.argv[1:2]:
        rows = table(folder, "--per-run", "--format", "csv").splitlines()
        RESULTS.write_text("".join(row.rpartition(",")[0] + "\n" for row in rows), "utf-8")
    for page in PAGES:
        page.write_text(rebuilt(page), "utf-8")
