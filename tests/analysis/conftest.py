import io

import pandas as pd
import pytest

from pgnn.cli import main


@pytest.fixture
def table(tmp_path, capsys):
    """Run `pgnn table` on the test's folder, and return what it printed."""

    def run(*arguments, source=tmp_path):
        status = main(["table", str(source), *arguments])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    return run


@pytest.fixture
def rows(table):
    """The same as a DataFrame, by way of the CSV."""

    def run(*arguments):
        frame = pd.read_csv(io.StringIO(table("--format", "csv", *arguments)))
        return frame.astype({"variant": "str", "task": "str"}).fillna({"variant": "", "task": ""})

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must be refused, and return its message."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert (status, out) == (2, "")
        return err

    return run
