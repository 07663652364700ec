from pathlib import Path

import pandas as pd
import pytest

import pgnn.analysis

CONF = Path(__file__).parents[2] / "conf"
FIGURES = pd.read_csv(Path(pgnn.analysis.__file__).with_name("published.csv"))


@pytest.mark.parametrize("group", ["model", "dataset", "split", "objective"])
def test_every_figure_belongs_to_a_shipped_config(group):
    assert set(FIGURES[group]) <= {path.stem for path in (CONF / group).glob("*.yaml")}


def test_no_protocol_has_two_figures_and_each_has_a_source():
    assert not FIGURES.duplicated(["model", "dataset", "split", "objective"]).any()
    assert FIGURES[["published", "verified", "source"]].notna().all(axis=None)
