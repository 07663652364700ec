import re
import resource
import shlex
import signal
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import optuna
import pandas as pd
import pytest
import yaml

from pgnn.config.composer import Composer
from pgnn.runs import data
from pgnn.runs import run as one_run
from pgnn.runs.plan import plan
from pgnn.runs.planned import Trial
from pgnn.runs.trial import score_trial
from pgnn.sweeps.pruning import bars
from pgnn.sweeps.search import FIRST_SEED
from pgnn.sweeps.space import extremes, find_space
from tests.commands.shell import OWN, QUICK, TINY, finish, records, start, wait_until, write

RECIPE = Path("outputs/tuned/gcn/synthetic.yaml")
UNSTEADY = """
import os, torch

class Net(torch.nn.Linear):
    def __init__(self, in_channels, out_channels, k):
        super().__init__(in_channels, out_channels)
        self.k = k
        assert k != 1, "not divisible"

    def forward(self, x):
        if self.training and self.k == 2:
            raise RuntimeError("out of memory")
        if self.training and self.k == 3:
            os._exit(9)
        return super().forward(x)
"""


def score(*arguments, on_spare=False, bars=()):
    (run,), _ = plan([Composer().compose([*QUICK, *arguments])], [], runs_here=True)
    return score_trial(replace(run, trial=Trial(on_spare, bars)), *data.load_data(run.spec))


def trials():
    (store,) = Path("outputs/tuned").rglob("*.db")
    return optuna.load_study(study_name="pgnn", storage=f"sqlite:///{store}").trials


def test_a_search_prunes_resumes_and_writes_a_recipe_that_gives_its_score(pgnn):
    tune = "tune", "model=gcn", *QUICK, "model.num_layers=2", "+optimizer.eps=1e-7", "seeds=2"
    pgnn(*tune, "trials=4")
    first = [trial.params for trial in trials()]
    advice = pgnn(*tune, "trials=12").stdout.splitlines()[-1]
    assert [trial.params for trial in trials()][:4] == first and len(trials()) == 12
    assert not any("model.num_layers" in trial.params for trial in trials())
    summary = yaml.safe_load(RECIPE.read_text())["search"]
    assert summary["trials"] == 12 and summary["pruned"] > 0 and min(summary["seeds"]) > 10**9
    assert summary["score"] >= summary["start_score"] and not records()

    pgnn(*shlex.split(advice)[1:], "-m", "seed={},{}".format(*summary["seeds"]))
    assert {record.recipe for record in records()} == {"tuned"}
    scores = [100 * record.metrics["val_acc"] for record in records()]
    assert sum(scores) / 2 == pytest.approx(summary["score"], abs=0.01)
    assert not any(record.tuned_on_test for record in records())
    elsewhere = "recipe=tuned", "split=random", "split.train=5", "split.val=5"
    assert "tuned on split public 0" in pgnn("run", "model=gcn", *QUICK, *elsewhere).stderr
    pgnn("run", "model=gcn", *QUICK)
    assert "tuned" in (table := pgnn("table").stdout) and "none" in table


@pytest.mark.parametrize("on_spare", [False, True])
def test_a_trials_score_does_not_depend_on_the_test_labels(monkeypatch, on_spare):
    big = "model=gcn", "dataset.num_nodes=3000"
    real = score(*big, on_spare=on_spare)
    dataset, split = data.load_data(Composer().compose([*QUICK, *big]))
    labels = dataset.labels.copy()
    labels[split.test] = 0
    monkeypatch.setattr(data, "load_dataset", lambda *_: replace(dataset, labels=labels))
    assert score(*big, on_spare=on_spare) == real and 0 < real["value"] < 1


def test_a_trial_that_diverges_has_no_score():
    assert score("optimizer.lr=1e30") == {"value": None}


def test_an_interrupted_search_resumes_and_a_time_budget_ends_one(pgnn):
    tune = "tune", *OWN, "model=trapped", *QUICK, "seeds=1"
    process = start(*tune, TRAP="hang@*")
    wait_until(Path("hanging").exists)
    process.send_signal(signal.SIGTERM)
    assert finish(process).returncode == 128 + signal.SIGTERM
    assert "of 1 trials" in pgnn(*tune, "trials=1000", "minutes=0.000001").stdout
    assert trials()[-1].user_attrs["start"]


def test_a_full_disk_ends_a_search_in_one_line_and_loses_no_finished_trial(pgnn):
    tune, usual = (
        ("tune", "model=mlp", *QUICK, "seeds=1"),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    pgnn(*tune, "trials=2")
    before, recipe = [trial.value for trial in trials()], Path("outputs/tuned/mlp/synthetic.yaml")
    written = recipe.read_text()

    def fill_and_score(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, usual[1]))
        return score_trial(*arguments)

    try:
        with patch.object(one_run, "score_trial", fill_and_score):
            done = pgnn(*tune, "trials=4", status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "File too large" in done.stderr and recipe.read_text() == written
    assert "of 4 trials" in pgnn(*tune, "trials=4").stdout
    assert [trial.value for trial in trials()][:2] == before


@pytest.mark.parametrize("model", Composer().options("model"))
def test_every_model_has_a_space_whose_ends_are_valid(model):
    composer, arguments = Composer(), [f"model={model}", *TINY]
    assert model in composer.options("search") or model == "majority"
    for key, distribution in find_space(composer, composer.compose(arguments), None).items():
        for value in extremes(distribution):
            composer.compose([*arguments, f"{key}={value}"])


def test_a_key_that_would_beat_the_recipe_is_not_searched():
    write("my/experiment/e.yaml", "# @package _global_\nmodel: {dropout: 0.1}")
    composer = Composer("my")

    def keys(*arguments):
        return find_space(composer, *composer.sweep(["model=gcn", *arguments]), None).keys()

    fixed = keys() - keys("+experiment=e", "depth=4", "optimizer={lr:0.5}")
    assert fixed == {"model.dropout", "model.num_layers", "optimizer.lr"}


@pytest.mark.parametrize(
    ("argument", "space", "message"),
    [
        ("trials=0", "", "trials is 0"),
        ("score=spare", "", "too few labelled nodes spare"),
        ("seed=1", "", "use seeds=N"),
        ("model.dropout=0.1,0.2", "", "several values"),
        ("space=s.yaml", "model.dropout: {low: 0.5, high: 1.5}", "model.dropout is 1.5"),
        ("space=s.yaml", "model.dropout: 0.5", "a list of choices"),
        ("space=s.yaml", "split.index: [0, 1]", "cannot be searched"),
        ("space=s.yaml", "model: [mlp, gcn]", "pgnn tune -m"),
        ("space=nowhere.yaml", "", "cannot read"),
    ],
)
def test_bad_input(pgnn, argument, space, message):
    Path("s.yaml").write_text(space)
    assert message in pgnn("tune", "model=gcn", *QUICK, argument, status=2).stderr
    assert not Path("outputs").exists()


def test_a_search_on_the_spare_nodes_is_marked_in_every_table_and_in_its_descendants(pgnn):
    big = *QUICK, "model=gcn", "dataset.num_nodes=2500", "scheduler=cosine"
    done = pgnn("tune", *big, "score=spare", "trials=11", "seeds=1", "finalists=2")
    assert "What mattered: " in done.stdout
    summary = yaml.safe_load(RECIPE.read_text())["search"]
    assert ("raise trainer.max_epochs" in done.stderr) == summary["at_cap"]
    assert summary["seeds"] == [FIRST_SEED + 1] and summary["finalists"] in (2, 3)
    assert sum(summary["importance"].values()) == pytest.approx(1, abs=0.05)

    chosen = *big[:-1], "recipe=tuned", f"seed={FIRST_SEED + 1}"
    assert "tuned+spare" in pgnn("run", *chosen).stdout
    pgnn("predict", "outputs", "--out", "p.csv")
    dataset, split = data.load_data(Composer().compose(big))
    hits = np.delete(
        pd.read_csv("p.csv").label == dataset.labels, [*split.train, *split.val, *split.test]
    )
    assert summary["score"] == pytest.approx(100 * hits.mean(), abs=0.01)
    assert Composer().compose([*chosen, "trainer.max_epochs=9"]).config["scheduler"]["T_max"] == 9

    pgnn("tune", *chosen[:-1], "trials=1", "seeds=1")
    assert Composer().compose(chosen).recipe == "tuned+spare"


def test_a_lagging_seed_is_given_up_by_the_standard_of_the_better_trials():
    def finished(value, *curve):
        return optuna.trial.create_trial(value=value, user_attrs={"curve": list(curve)})

    good = [finished(0.9, 0.5, 0.8), finished(0.8, 0.7, 0.75), finished(0.7, 0.6)]
    assert bars(good[:2]) == []
    assert bars([*good, finished(0.1, 0.1, 0.1)]) == pytest.approx([0.49, 0.59])
    long, short = ("model=mlp", "trainer.max_epochs=60"), ("model=mlp", "selection.keep=loss")
    (best,) = score(*long)["curve"]
    assert score(*long, bars=[best])["value"] and not score(*long, bars=[1])["value"]
    assert score(*short, "optimizer.lr=0.001")["at_cap"]
    assert not score(*short, "trainer.max_epochs=200", "optimizer.lr=0.3")["at_cap"]


def test_any_path_works_a_damaged_study_is_named_and_other_nodes_are_warned_of(pgnn):
    place = "model=mlp", *QUICK, "output_dir='a%20b?c'", "split=random", "split.val=5"
    pgnn("tune", *place, "split.train=5", "trials=1", "seeds=1")
    (store,) = Path().rglob("*.db")
    assert store.parts[0] == "a%20b?c" and len(list(Path().iterdir())) == 1
    assert "warning" not in pgnn("run", *place, "split.train=5", "recipe=tuned").stderr
    assert "tuned on split random 0" in pgnn("run", *place, "split.train=6", "recipe=tuned").stderr
    store.write_text("junk" * 100)
    for dry_run in ("dry_run=false", "dry_run=true"):
        done = pgnn("tune", *place, "split.train=5", "seeds=1", dry_run, status=1)
        assert store.name in done.stderr


def test_a_trial_that_is_invalid_raises_or_dies_fails_alone(pgnn):
    write("my/model/net.yaml", "_target_: net.Net\nk: 0")
    write("my/net.py", UNSTEADY)
    write("s.yaml", "model.k: [1, 2, 3]")
    tune = "tune", "-cd", "my", "model=net", *QUICK, "space=s.yaml", "workers=2", "seeds=1"
    done = finish(start(*tune, "trials=8"))
    assert done.returncode == 0 and "Traceback" not in done.stderr
    causes = {1: "not divisible", 2: "out of memory", 3: "process died"}
    for trial in trials()[1:]:
        assert causes[trial.params["model.k"]] in trial.user_attrs["failure"] in done.stderr
    recipe = yaml.safe_load(Path("outputs/tuned/net/synthetic.yaml").read_text())
    assert (recipe["model"], recipe["search"]["failed"]) == ({"k": 0}, 7)


def test_another_search_keeps_the_earlier_recipe_and_inherits_its_splits(pgnn):
    common = "model=gcn", *QUICK, "split=random", "split.train=5", "split.val=10"
    pgnn("tune", *common, "splits=2", "trials=1")
    first = RECIPE.read_text()
    said = pgnn("tune", *common, f"recipe={RECIPE}", "trials=1", "seeds=1").stderr
    assert (
        Path(re.search(r"is kept as (.*)\.\n", said)[1]).read_text() == first != RECIPE.read_text()
    )
    assert "tuned on split random 0 to 1" in pgnn("run", *common, "recipe=tuned").stderr
    (record,) = records()
    assert record.tuned_on_test and record.search.space["model.num_layers"] == [2, 3]


def test_a_trial_can_be_scored_over_several_splits(pgnn):
    common = "model=gcn", *QUICK, "split=random", "split.train=5", "split.val=10"
    pgnn("tune", *common, "split.seed=4", "splits=3", "trials=2")
    summary = yaml.safe_load(RECIPE.read_text())["search"]
    assert summary["split"] == "random 4 to 6" and summary["seeds"] == [FIRST_SEED]
    done = pgnn("run", "-m", *common, "recipe=tuned", "split.seed=4,5,6", f"seed={FIRST_SEED}")
    scores = [100 * record.metrics["val_acc"] for record in records()]
    assert len(set(scores)) > 1 and sum(scores) / 3 == pytest.approx(summary["score"], abs=0.01)
    assert "may be test nodes here" in done.stderr
    assert "one split" in pgnn("tune", "model=gcn", *QUICK, "splits=2", status=2).stderr
