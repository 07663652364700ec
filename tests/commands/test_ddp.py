"""One run in two processes, on one machine or on two that are both this one."""

import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
import torch
from lightning_fabric.plugins.environments.lightning import find_free_network_port

from pgnn.records.store import scan
from tests.commands.shell import OWN, TINY, Forked, finish, records

# Three steps' worth of parts, which two processes cannot share evenly.
UNEVEN = "loader.parts=5", "loader.parts_a_step=2"
WITNESS = "+callbacks.witness._target_=own_witness.Witness"
RUN = "run", "-m", *OWN, *TINY, "model=gcn_star", "trainer=ddp", *UNEVEN, WITNESS, "logger=csv"
RUN += ("trainer.max_epochs=8", "trainer.accelerator=cpu")


def assert_one_good_run_whose_ranks_agree(run):
    first, second = (torch.load(f"weights-{rank}.pt") for rank in range(2))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    losses = pd.read_csv(run.folder.history).train_loss
    assert len(losses) == 8 and losses.iloc[-1] < 0.7 * losses[0]
    assert len((run.folder.path / "metrics.csv").read_text().splitlines()) == 1 + 8


def test_a_killed_rank_fails_its_job_alone_and_leaves_no_process(pgnn, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "2")  # A batch script's own process is no rank.
    Path("script.py").write_text("raise SystemExit('a rank ran the script of its caller')")
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", None)
    monkeypatch.setattr(sys.modules["__main__"], "__file__", "script.py", raising=False)
    Path("kill").touch()
    done = pgnn(*RUN, "seed=0,1", "hydra/launcher=basic", status=1)
    assert "1 of 2 runs did not finish" in done.stderr
    (run,) = scan("outputs").finished
    assert_one_good_run_whose_ranks_agree(run)
    pids = [int(path.name[4:]) for path in Path().glob("pid-*")]
    assert len(pids) == 4 and not any(map(psutil.pid_exists, pids))
    pgnn("predict", "outputs", "--out", "out.csv")


@pytest.mark.parametrize("starter", ["torchrun", "slurm"])
def test_two_machines_write_one_record_a_job(starter):
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(find_free_network_port())}

    def variables(rank):
        if starter == "torchrun":
            ranks = {"RANK": rank, "GROUP_RANK": rank, "LOCAL_RANK": "0", "WORLD_SIZE": "2"}
            return ranks | {"TORCHELASTIC_RUN_ID": "test", "LOCAL_WORLD_SIZE": "1"}
        ranks = {"SLURM_PROCID": rank, "SLURM_NODEID": rank, "SLURM_LOCALID": "0"}
        ranks["SLURM_STEP_NUM_TASKS"] = "2"
        return ranks | {"SLURM_NTASKS": "2", "SLURM_NTASKS_PER_NODE": "1", "SLURM_JOB_NAME": "test"}

    command = *RUN, "seed=0,1", "trainer.num_nodes=2", "trainer.devices=1"
    first, second = [*map(finish, [Forked(*command, **shared, **variables(r)) for r in "01"])]
    assert "GCN" in first.stdout and not second.stdout and len(records()) == 2
    assert_one_good_run_whose_ranks_agree(scan("outputs").finished[0])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("trainer.num_nodes=2", "needs torchrun or Slurm"),
        ("loader=full", "set trainer.devices=1"),
        ("trainer.devices=auto", "needs a number"),
    ],
)
def test_what_cannot_start_is_refused(pgnn, setting, message):
    assert message in pgnn("run", *TINY, "trainer=ddp", setting, status=2).stderr
