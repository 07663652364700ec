"""A project as each release left it: a built-in model, PyG's, the user's own, and a study."""

import lzma
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.commands.shell import finish_times, records

GRAPHS = {
    "1": "dataset=synthetic dataset.num_nodes=100 dataset.num_features=12 dataset.num_classes=3 "
    "dataset.scale=none",
    "0.2": "dataset=files dataset.nodes=papers.csv dataset.edges=cites.csv dataset.label=topic",
}


@pytest.fixture(autouse=True, params=GRAPHS)
def settings(request, tmp_path):
    shutil.copytree(Path(__file__).parent / request.param / "project", tmp_path, dirs_exist_ok=True)
    rest = "-cd conf trainer=cpu trainer.max_epochs=20 logger=none"
    return f"{GRAPHS[request.param]} {rest}".split()


def test_it_resumes_with_nothing_retrained_and_new_seeds_join_its_rows(pgnn, settings):
    before, sweep = finish_times(), ["run", "-m", "model=gcn,sage,own", *settings]
    assert "Nothing was missing" in pgnn(*sweep, "seed=0").stderr
    pgnn(*sweep, "seed=0,1")
    assert before.items() < finish_times().items() and "(n=2)." in pgnn("table").stdout


def test_an_edit_to_the_users_model_since_then_is_still_noticed(pgnn, settings):
    module = Path("released_net.py")
    module.write_text(module.read_text().replace(".relu()", ".tanh()"))
    pgnn("run", "model=own", *settings)
    assert len({record.config_id for record in records() if record.model == "own"}) == 2


@pytest.mark.parametrize("model", ["gcn", "sage", "own"])
def test_it_predicts_what_it_did(pgnn, model):
    assert not pgnn("predict", "outputs", "--model", model, "--out", "now.csv").stderr
    pd.testing.assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv(f"{model}.csv"), atol=1e-5)


def test_its_study_goes_on(pgnn, settings):
    (packed,) = Path("outputs/tuned").rglob("*.xz")
    packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    (recipe,) = Path("outputs/tuned").rglob("*.yaml")
    before = yaml.safe_load(recipe.read_text())
    pgnn("tune", "model=own", "trials=3", "seeds=1", *settings)
    after = yaml.safe_load(recipe.read_text())
    assert list(Path("outputs/tuned").rglob("*.db")) == [packed.with_suffix("")]
    assert before["search"].items() <= after["search"].items()
    assert before["optimizer"] == after["optimizer"]
