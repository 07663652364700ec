"""A change to the mathematics must come with a new revision, or old runs would pass for new."""

import json
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
import torch

from pgnn import datasets, models, training
from pgnn.config.composer import Composer
from pgnn.config.search_path import CONF
from pgnn.runs.assembly import build_model, build_training, sizes_of
from pgnn.runs.data import load_data
from pgnn.runs.identity import Code, identify
from pgnn.runs.project import Project
from pgnn.training.fit import Training
from pgnn.training.runtime import runtime
from tests.golden.cases import CASES, COMMON, dropout

NUMBERS = json.loads(Path(__file__).with_name("numbers.json").read_text())
COMPOSER = Composer()


def code_of(config):
    with Project(config, []).active() as project:
        return Code(config, project)


def numbers_of(line):
    """Each epoch's training loss, the selected weights' validation loss, and their epoch."""
    settings = COMPOSER.compose([*line.split(), *COMMON])
    dataset, split = load_data(settings)
    with runtime(seed=0, threads=1, fast=False):
        model = build_model(settings.config, sizes_of(dataset))
        fitted = build_training(settings, model, dataset, split)
        fitted.fit()
    losses = [row["train_loss"] for row in fitted.history if "train_loss" in row]
    losses.append(fitted.scores["val_loss"])
    return [*(round(loss, 6) for loss in losses), fitted.best_epoch]


@pytest.mark.parametrize("line", CASES)
def test_the_mathematics_is_that_of_the_declared_revision(line, monkeypatch):
    monkeypatch.setattr(torch.nn.functional, "dropout", dropout)
    now = {"revision": resolve_name(CASES[line]).revision, "numbers": numbers_of(line)}
    entry = f"this in numbers.json:\n{json.dumps(line)}: {json.dumps(now)}"
    assert now["revision"] == NUMBERS.get(line, {}).get("revision"), f"Put {entry}"
    assert now["numbers"] == pytest.approx(NUMBERS[line]["numbers"], rel=2e-4), (
        f"The mathematics has changed. If that is meant, raise `revision` in {CASES[line]}, or in "
        "the shared part that changed and all that use it, and run this test again."
    )


@pytest.mark.real_data
def test_the_geom_gcn_splits_are_those_of_their_revision():
    _, split = load_data(COMPOSER.compose(["dataset=citeseer", "split=geom-gcn", "split.index=4"]))
    sums = [int(part.sum()) for part in (split.train, split.val, split.test)]
    assert (datasets.GeomGCNSplit.revision, sums) == (1, [1683356, 1122430, 684982])


def test_every_built_in_part_has_a_case():
    parts = {
        f"{package.__name__}.{name}"
        for package in (models, training, datasets)
        for name in package.__all__
        if hasattr(getattr(package, name), "revision")
    }
    others = {"models.GraphModel", "models.PGNNConv", "training.Objective", "datasets.GeomGCNSplit"}
    others |= {
        f"datasets.{kind}Split" for kind in ("KFold", "Time", "Group")
    }  # See tests/datasets.
    others.add("training.Noise")  # See tests/analysis.
    assert parts - set(CASES.values()) == {f"pgnn.{name}" for name in others}


@pytest.mark.parametrize(
    ("part", "changes"),
    [
        *(
            (part, True)
            for part in (models.GCN, training.Supervised, datasets.PublicSplit, Training)
        ),
        *((part, False) for part in (models.GAT, training.Consistency, datasets.FullSplit)),
    ],
)
def test_a_new_revision_makes_new_runs_of_what_uses_it_and_of_nothing_else(
    part, changes, monkeypatch
):
    config = COMPOSER.compose(["model=gcn"]).config
    before = code_of(config).hash()
    monkeypatch.setattr(part, "revision", part.revision + 1)
    assert code_of(config).has_built_ins_of(before) != changes


def test_it_also_makes_new_runs_of_a_users_model_that_names_the_part(tmp_path, monkeypatch):
    (tmp_path / "heir.py").write_text("from pgnn import models\nclass Heir(models.GCN): pass")
    monkeypatch.syspath_prepend(tmp_path)
    config = COMPOSER.compose(["model=gcn", "model._target_=heir.Heir"]).config
    before = code_of(config).hash()
    monkeypatch.setattr(models.GAT, "revision", 9)
    assert code_of(config).hash() == before
    monkeypatch.setattr(models.GCN, "revision", 9)
    assert not code_of(config).has_built_ins_of(before)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("results", "own"),
    [("docs/results.csv", None), ("benchmarks/equal/results.csv", "benchmarks/equal")],
)
def test_the_published_runs_are_runs_of_todays_code(results, own):
    """This also fails if a new setting is missing from `LATER_SETTINGS`."""
    names = ["model", "dataset", "objective", "recipe", "split"]
    runs = pd.read_csv(CONF.parent / results, dtype=str, keep_default_na=False)
    runs = runs[runs.dataset.isin(["cora", "minesweeper"]) | (runs.recipe == "tuned+spare")]
    composer = Composer(own and CONF.parent / own)
    for run in runs.sort_values("dataset").drop_duplicates("config_id").to_dict("records"):
        line = [f"{name}={run[name]}" for name in names] + run["variant"].split()
        settings = composer.compose(line)
        job = identify(settings, *load_data(settings), code_of(settings.config).hash())
        assert job.config_id == run["config_id"], line
        if run["split"] == "public" and run["split_index"] == "0":
            assert str(job.tuned_on_test) == run["tuned_on_test"], line
