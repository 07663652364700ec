import gc
import io
import json
import logging
import threading
import tracemalloc
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from pgnn.analysis import log_summary
from pgnn.cli import main
from pgnn.config.build import build
from pgnn.config.composer import Composer
from pgnn.errors import InputError
from pgnn.records import wandb_logger
from pgnn.records.loggers import CsvLogger
from pgnn.records.store import Runs, scan
from pgnn.records.wandb_logger import WandbLogger
from tests.records.sample_runs import finish, job_of, plan, record, sweep

HISTORY = [{"epoch": e, "train_loss": 1 / e, "val_loss": 2 / e, "val_acc": 0.5} for e in (1, 2, 4)]


def train(logger, output_dir, result, during=lambda: None):
    folder = plan(output_dir, result)
    with logger.open(job_of(result), folder) as log:
        for row in HISTORY:
            log.epoch(row)
        during()
        folder.write_history(HISTORY)
        finish(output_dir, result)
        log.result(result)


def diverge():
    raise FloatingPointError("the loss is NaN")


def warnings(caplog):
    return [entry.getMessage() for entry in caplog.records if entry.name.startswith("pgnn")]


def modes(output_dir):
    return sorted(path.name.split("-")[0] for path in output_dir.glob("wandb/*run-*"))


def test_without_credentials_runs_are_offline_silent_and_readable(server, tmp_path, capfd, caplog):
    results = [record(seed=0), record(seed=1)]
    for result in results:
        train(WandbLogger(), tmp_path, result)
    with pytest.raises(FloatingPointError):
        train(WandbLogger(), tmp_path, record(seed=2), diverge)

    assert (capfd.readouterr(), warnings(caplog), server.requests) == (("", ""), [], [])
    assert modes(tmp_path) == ["offline"] * 3
    runs = scan(tmp_path / "wandb")
    assert sorted((run.record for run in runs.finished), key=lambda r: r.seed) == results
    assert all(len(pd.read_csv(run.folder.history)) == 3 for run in runs.finished)
    assert [failure.cause for failure in runs.failed] == ["FloatingPointError: the loss is NaN"]


def test_an_online_run_has_its_config_curves_scores_and_record(server, logged_in, tmp_path, capfd):
    result = record(seed=3, score=81.0)
    train(WandbLogger(), tmp_path, result)

    [run] = server.runs.values()
    assert (run["displayName"], run["state"]) == ("gcn-cora-seed3", "finished")
    config = json.loads(run["config"])
    assert config["model"]["value"] == {"name": "gcn", "hidden": 16, "dropout": 0.5}
    assert [{key: row[key] for key in HISTORY[0]} for row in run["history"]] == HISTORY
    summary = json.loads(run["summaryMetrics"])
    assert (summary["test_acc"], summary["val_acc"]) == (0.81, 0.79), "not the last epoch's 0.5"
    assert run["files"]["result.json"] == result.to_json()
    assert not [path for path in server.requests if "monitor" in path]
    assert capfd.readouterr() == ("", "")


def test_tags_notes_and_group_and_each_job_is_a_run_whatever_the_environment_says(
    server, logged_in, tmp_path, monkeypatch
):
    monkeypatch.setenv("WANDB_RUN_ID", "abc")
    monkeypatch.setenv("WANDB_PROJECT", "mine")
    section = Composer().compose(["logger.tags=[a,2]", "logger.notes=why", "logger.group=g"])
    logger = build("logger", section.config["logger"])
    for seed in range(2):
        train(logger, tmp_path, record(seed=seed))

    keys = "tags", "notes", "groupName"
    seen = [[run[key] for key in keys] for run in server.runs.values()]
    assert logger.project == "mine" and seen == 2 * [[["a", "2"], "why", "g"]]


def test_a_project_gives_the_table_of_its_folder(server, logged_in, tmp_path, capsys):
    logger = WandbLogger()
    for seed in range(2):
        train(logger, tmp_path, record("gcn", seed=seed, score=80 + seed))
        train(logger, tmp_path, record("gcn", seed=seed, typed={"model.dropout": 0.1}))
    train(logger, tmp_path, record("gcn", seed=0, score=70, finished_at="2026-02-01T00:00:00"))
    with pytest.raises(FloatingPointError):
        train(logger, tmp_path, record("gcn", seed=2), diverge)
    runs = list(server.runs.values())
    assert [run["state"] for run in runs] == ["finished"] * 5 + ["failed"]
    assert len({run["groupName"] for run in runs}) == 2, "one group for each configuration"
    server.add("someone-elses", {"accuracy": 0.9})

    assert main(["table", "--wandb", "lab/pgnn"]) == 0
    from_project = capsys.readouterr()
    assert server.requests.count("Runs") == 4
    assert "75.5 ± 7.8 (n=2/3)" in from_project.out
    assert main(["table", str(tmp_path)]) == 0
    assert capsys.readouterr() == from_project


def test_a_damaged_or_crashed_run_in_a_project_is_not_a_result(server, logged_in, capsys):
    server.add("good", {"pgnn_record": record().to_json()})
    server.add("torn", {"pgnn_record": record(seed=1).to_json()[:50]})
    server.add("killed", {"pgnn_job": job_of(record(seed=2)).to_json()}, "crashed")

    assert main(["table", "--wandb", "lab/pgnn", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))[["n", "planned"]].values.tolist() == [[1, 2]]
    assert "lab/pgnn/torn" in err


@pytest.mark.parametrize(
    ("project", "message"),
    [("pgnn", "ENTITY/PROJECT"), ("lab/other", "check its name"), ("lab/pgnn", "no runs")],
)
def test_a_wrong_project_is_explained(logged_in, capsys, project, message):
    assert main(["table", "--wandb", project]) == 2
    assert message in capsys.readouterr().err


def test_a_project_needs_credentials_and_never_prompts(server, capsys):
    assert main(["table", "--wandb", "lab/pgnn"]) == 2
    assert "wandb login" in capsys.readouterr().err


def test_online_mode_without_credentials_warns_once(server, tmp_path, caplog):
    for seed in range(2):
        train(WandbLogger(mode="online"), tmp_path, record(seed=seed))
    [warning] = warnings(caplog)
    assert "wandb login" in warning
    assert modes(tmp_path) == ["offline"] * 2


@pytest.mark.parametrize("setting", ["offline", "disabled"])
def test_auto_mode_obeys_wandbs_own_setting(server, logged_in, tmp_path, monkeypatch, setting):
    monkeypatch.setenv("WANDB_MODE", setting)
    train(WandbLogger(), tmp_path, record())
    assert server.requests == []
    assert modes(tmp_path) == {"offline": ["offline"], "disabled": []}[setting]


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(wandb_logger, "monotonic", lambda: now.seconds)
    return now


@pytest.mark.parametrize(("starts", "status"), [("before the run", 429), ("during the run", 503)])
def test_an_outage_loses_nothing_and_later_runs_try_again(
    server, logged_in, tmp_path, caplog, clock, starts, status
):
    def tried(seed, during=lambda: None):
        before = len(list(tmp_path.glob("wandb/run-*")))
        train(WandbLogger(timeout=1), tmp_path, record(seed=seed), during)
        return len(list(tmp_path.glob("wandb/run-*"))) > before

    server.refusal = status if starts == "before the run" else None
    assert tried(0, during=lambda: setattr(server, "refusal", status)) and not tried(1)
    clock.seconds += 1.5
    assert tried(2)
    clock.seconds += 1.5
    assert not tried(3), "the pause has doubled"
    server.refusal, clock.seconds = None, clock.seconds + 1
    assert tried(4)

    assert len(scan(tmp_path / "wandb").finished) == 5
    [warning] = warnings(caplog)
    assert "wandb sync" in warning


@pytest.mark.parametrize(
    ("pace", "sent"),
    [(0.001, [1, 2, 4, 8, 16, 20]), (0.1, [1, 2, 4, 7, 8, 11, 14, 16, 19, 20]), (1, range(1, 21))],
)
def test_quick_epochs_are_thinned(server, logged_in, tmp_path, clock, pace, sent):
    with WandbLogger().open(job_of(result := record()), plan(tmp_path, result)) as log:
        for epoch in range(1, 21):
            clock.seconds += pace
            log.epoch({"epoch": epoch, "train_loss": 1 / epoch})
        log.result(result)
    [run] = server.runs.values()
    assert [row["epoch"] for row in run["history"]] == list(sent)


@pytest.mark.parametrize("broken", ["wandb.init", "wandb.Run.log", "wandb.Run.save"])
def test_a_broken_client_does_not_fail_the_run(server, tmp_path, monkeypatch, caplog, broken):
    def refuse(*args, **kwargs):
        raise OSError("no space left")

    monkeypatch.setattr(broken, refuse)
    train(WandbLogger(), tmp_path, record())
    assert len(scan(tmp_path).finished) == 1
    assert warnings(caplog) and all("no space left" in message for message in warnings(caplog))


def test_many_runs_leak_nothing(server, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wandb"), "disabled", True)  # pytest would keep its lines
    process = psutil.Process()

    def held_after(seeds):
        for seed in seeds:
            train(WandbLogger(), tmp_path, record(seed=seed))
        gc.collect()
        return process.num_fds(), threading.active_count(), tracemalloc.get_traced_memory()[0]

    held_after(range(3))
    tracemalloc.start()
    try:
        files, threads, memory = held_after(range(3, 6))
        later_files, later_threads, later_memory = held_after(range(6, 26))
    finally:
        tracemalloc.stop()
    assert later_files <= files and later_threads <= threads
    assert later_memory - memory < 20 * 10_000


def test_the_summary_run_has_the_table_and_figures_and_is_no_result(server, tmp_path, caplog):
    sweep(tmp_path, "gcn", [80, 81])
    sweep(tmp_path, "mine", [82])
    log_summary(scan(tmp_path), CsvLogger(), tmp_path)
    assert not (tmp_path / "wandb").exists()

    log_summary(scan(tmp_path), WandbLogger(), tmp_path)
    [files] = tmp_path.glob("wandb/offline-run-*/files")
    [stored] = files.rglob("*.table.json")
    table = json.loads(stored.read_text())
    means = pd.DataFrame(table["data"], columns=table["columns"]).set_index("model")["mean"]
    assert means.to_dict() == {"gcn": 80.5, "mine": 82}
    assert len(list(files.rglob("*.png"))) == 2
    assert scan(tmp_path / "wandb") == Runs()
    assert warnings(caplog) == []


@pytest.mark.parametrize("key", [{"mode": "onlin"}, {"project": "a/b"}, {"timeout": 0}])
def test_a_bad_setting_is_refused_at_once(key):
    with pytest.raises(InputError, match=next(iter(key))):
        WandbLogger(**key)
