import shlex
import signal
from dataclasses import replace
from pathlib import Path

import optuna
import pytest
import yaml

from pgnn.config.composer import Composer
from pgnn.runs import data
from pgnn.tuning.scoring import score_seed
from pgnn.tuning.space import extremes, find_space
from tests.commands.shell import OWN, QUICK, TINY, finish, records, start, wait_until

RECIPE = Path("outputs/tuned/gcn/synthetic.yaml")


def trials():
    (store,) = Path("outputs/tuned").rglob("*.db")
    return optuna.load_study(study_name="pgnn", storage=f"sqlite:///{store}").trials


def test_a_search_prunes_resumes_and_writes_a_recipe_that_gives_its_score(pgnn):
    search = "tune", "model=gcn", *QUICK, "model.num_layers=2", "+optimizer.eps=1e-7", "seeds=2"
    pgnn(*search, "trials=4", "workers=2")
    first = [trial.params for trial in trials()]
    advice = pgnn(*search, "trials=20").stdout.splitlines()[-1]
    assert [trial.params for trial in trials()][:4] == first and len(trials()) == 20
    assert not any("model.num_layers" in trial.params for trial in trials())
    summary = yaml.safe_load(RECIPE.read_text())["search"]
    assert summary["trials"] == 20 and summary["pruned"] > 0 and min(summary["seeds"]) > 10**9
    assert summary["score"] >= summary["start_score"] and not records()

    pgnn(*shlex.split(advice)[1:], "-m", "seed={},{}".format(*summary["seeds"]))
    assert {record.recipe for record in records()} == {"tuned"}
    scores = [100 * record.metrics["val_acc"] for record in records()]
    assert sum(scores) / 2 == pytest.approx(summary["score"], abs=0.01)
    elsewhere = "recipe=tuned", "split=full"
    assert "tuned on split public 0" in pgnn("run", "model=gcn", *QUICK, *elsewhere).stderr
    pgnn("run", "model=gcn", *QUICK)
    assert "tuned" in (table := pgnn("table").stdout) and "none" in table


@pytest.mark.parametrize("on_spare", [False, True])
def test_a_trials_score_does_not_depend_on_the_test_labels(monkeypatch, on_spare):
    settings = Composer().compose([*QUICK, "model=gcn", "dataset.num_nodes=3000"])
    real, (dataset, split) = score_seed(settings, on_spare, []), data.load_data(settings)
    labels = dataset.labels.copy()
    labels[split.test] = 0
    monkeypatch.setattr(data, "load_dataset", lambda _: replace(dataset, labels=labels))
    assert score_seed(settings, on_spare, []) == real and 0 < real.value < 1


def test_a_trial_that_diverges_has_no_score():
    assert score_seed(Composer().compose([*QUICK, "optimizer.lr=1e30"]), False, []).value is None


def test_an_interrupted_search_resumes_and_a_time_budget_ends_one(pgnn):
    search = "tune", *OWN, "model=trapped", *QUICK, "seeds=1"
    process = start(*search, TRAP="hang@*")
    wait_until(Path("hanging").exists)
    process.send_signal(signal.SIGTERM)
    assert finish(process).returncode == 128 + signal.SIGTERM
    assert "of 1 trials" in pgnn(*search, "trials=1000", "minutes=0.015").stdout
    assert trials()[-1].user_attrs["start"]


@pytest.mark.parametrize("model", Composer().options("model"))
def test_every_model_has_a_space_whose_ends_are_valid(model):
    composer, arguments = Composer(), [f"model={model}", *TINY]
    assert model in composer.options("search")
    for key, distribution in find_space(composer, composer.compose(arguments), None, []).items():
        for value in extremes(distribution):
            composer.compose([*arguments, f"{key}={value}"])


@pytest.mark.parametrize(
    ("argument", "space", "message"),
    [
        ("trials=0", "", "trials is 0"),
        ("seed=1", "", "use seeds=N"),
        ("model.dropout=0.1,0.2", "", "several values"),
        ("space=s.yaml", "model.dropout: {low: 0.5, high: 1.5}", "model.dropout is 1.5"),
        ("space=s.yaml", "model.dropout: 0.5", "a list of choices"),
        ("space=s.yaml", "split.index: [0, 1]", "cannot be searched"),
        ("space=nowhere.yaml", "", "cannot read"),
    ],
)
def test_bad_input(pgnn, argument, space, message):
    Path("s.yaml").write_text(space)
    assert message in pgnn("tune", "model=gcn", *QUICK, argument, status=2).stderr
    assert not Path("outputs").exists()
