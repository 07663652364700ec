"""The default launcher: it starts in the command's process, and brings in workers that pay."""

import os
import threading
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch

from pgnn.config.composer import Composer
from pgnn.sweeps import pool
from pgnn.sweeps.cost import Span
from pgnn.sweeps.gpus import gpu_turns
from pgnn.sweeps.launch import Launcher
from tests.commands.shell import OWN, QUICK, outcomes, records, wait_until

SWEEP = ["run", "-m", *OWN, "model=trapped", *QUICK, "seed=range(4)"]
TWO = "hydra.launcher.n_jobs=2"


def workers():
    children = psutil.Process().children()
    running = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in running if "LokyProcess" in " ".join(child.cmdline())]


def pretend_gpus(monkeypatch, sizes):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(sizes))
    properties = [SimpleNamespace(total_memory=size) for size in sizes]
    monkeypatch.setattr(torch.cuda, "get_device_properties", properties.__getitem__)


@pytest.fixture
def hang_until(monkeypatch):
    """The command's own process is held in the first job, and any wait is worth a worker."""
    monkeypatch.setattr(pool, "IMPORTS_SECONDS", 0)
    monkeypatch.setattr(pool, "PAUSE", 0.3)

    def arm(condition):
        def release():
            wait_until(lambda: Path("hanging").exists() and condition(), pause=0.2)
            os.environ["TRAP"] = ""
            Path("hanging").unlink()

        monkeypatch.setenv("TRAP", "hang@0")
        threading.Thread(target=release, daemon=True).start()

    return arm


def test_a_worker_joins_a_long_sweep_gives_the_same_results_and_leaves(pgnn, hang_until):
    pgnn(*SWEEP, "hydra/launcher=basic", "output_dir=alone")
    hang_until(lambda: len(records()) == 3)
    pgnn(*SWEEP, TWO)
    assert max(records(), key=lambda record: record.finished_at).seed == 0
    assert outcomes() == outcomes("alone") and not workers()


def test_once_a_worker_has_died_no_job_is_tried_in_the_commands_process(
    pgnn, hang_until, monkeypatch
):
    pools, launched, enter = [], [], pool.Pool.__enter__

    def launch(_, runs, wait):
        for run in (run for run in runs if not run.settled):
            launched.append(run.job.seed)
            run.folder.failure.write_text("left to joblib")
        return True

    monkeypatch.setattr(pool, "follow_parent", os._exit)  # A worker's first step.
    monkeypatch.setattr(pool.Pool, "__enter__", lambda self: pools.append(self) or enter(self))
    monkeypatch.setattr(Launcher, "_launch", launch)
    hang_until(lambda: pools[0].lost_a_worker)
    pgnn(*SWEEP, TWO, status=1)
    assert [record.seed for record in records()] == [0] and launched == [1, 2, 3]


@pytest.mark.parametrize(
    ("work", "seconds", "runs_left", "idle", "wanted"),
    [
        (Span(600, 600), 2, 50, 7, 3),
        (Span(600, 600), 2, 50, 0.9, 1),
        (Span(600, 600), 2, 50, 0.2, 0),
        (Span(600, 600), 2, 2, 7, 1),
        (Span(600, 600), 2, 1, 7, 0),
        (Span(5, 5), 600, 50, 7, 0),
        (Span(5, 500), 2, 3, 7, 0),
        (Span(5, 500), 20, 3, 7, 2),
        (None, 4, 50, 7, 0),
        (None, 20, 3, 7, 2),
    ],
)
def test_workers_need_enough_work_and_idle_cores(work, seconds, runs_left, idle, wanted):
    forecast = SimpleNamespace(work=work, runs_left=runs_left)
    assert pool.Pool(print, forecast, most=4, threads=1).wanted(seconds, idle) == wanted


@pytest.mark.parametrize(
    ("arguments", "processes"),
    [
        ("", 8),
        ("threads=3", 2),
        ("hydra.launcher.n_jobs=3", 3),
        ("hydra/launcher=joblib", 8),
        ("hydra/launcher=basic", 1),
        ("hydra.job.chdir=true", 1),
        ("model._target_=__main__.Net", 1),
        ("trainer=gpu", 1),
        ("trainer=gpu two_gpus", 6),
        ("trainer=gpu two_gpus large", 2),
        ("trainer=gpu two_gpus +trainer.devices=[1]", 1),
        ("trainer=gpu two_gpus hydra/launcher=joblib", 1),
        ("large", 2),
    ],
)
def test_the_most_processes(monkeypatch, arguments, processes):
    monkeypatch.setattr(pool.joblib, "cpu_count", lambda: 8)
    monkeypatch.setattr(pool, "free_memory", lambda: 10e9)
    pretend_gpus(monkeypatch, [80e9, 1.5e9] * ("two_gpus" in arguments))
    line = ["trainer=cpu", *(each for each in arguments.split() if "=" in each)]
    composer = Composer()
    (settings,) = composer.sweep(line)
    run = SimpleNamespace(settings=settings, job=settings, memory=4e9 * ("large" in arguments))
    assert Launcher(composer.for_hydra(line), Path()).processes([run] * 20) == processes


def test_workers_take_the_visible_gpus_in_turn_as_far_as_their_memory_goes(monkeypatch):
    pretend_gpus(monkeypatch, [80e9, 1e9, 6e9])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,GPU-ab,0")
    run = SimpleNamespace(job=Composer().compose(["trainer=gpu"]), memory=1e9)
    turns = gpu_turns([run])
    assert turns == ["4", "GPU-ab", "0", "4", "0", "4", "4"]

    monkeypatch.setattr(pool, "PAUSE", 0.01)
    monkeypatch.setattr(pool, "follow_parent", int)
    task = partial(os.system, "touch seen-$CUDA_VISIBLE_DEVICES")
    with pool.Pool(task, SimpleNamespace(work=Span(600, 600), runs_left=9), 3, 0, turns):
        wait_until(lambda: len(workers()) == 2)
    assert {path.name for path in Path().glob("seen-*")} == {"seen-GPU-ab", "seen-0"}
