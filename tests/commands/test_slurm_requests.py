"""What a sweep asks of submitit's Slurm launcher. test_slurm.py runs a real cluster."""

import pytest
from hydra.core.plugins import Plugins
from submitit.core.utils import UncompletedJobError

from pgnn.sweeps import launch
from tests.commands.shell import QUICK

SWEEP = "run", "-m", "model=mlp", *QUICK, "seed=range(5)", "hydra/launcher=slurm"


@pytest.fixture
def arrays(monkeypatch):
    """The size and the GPUs of each array. One that asks for the partition `gone` is cancelled."""
    submitted = []

    def submit(self, jobs, first):
        submitted.append((len(jobs), self.params["gpus_per_node"]))
        if self.params["partition"] == "gone":
            raise UncompletedJobError("Job 7_0 has not produced any output (state: CANCELLED)")
        for overrides in jobs:
            self.task_function.run(overrides)
        return []

    kind = Plugins.instance().class_name_to_class[
        "hydra_plugins.hydra_submitit_launcher.submitit_launcher.SlurmLauncher"
    ]
    monkeypatch.setattr(kind, "launch", submit)
    return submitted


def test_a_long_sweep_is_split_into_arrays(pgnn, arrays, monkeypatch):
    monkeypatch.setattr(launch, "SLURM_ARRAY", 2)
    assert "(n=5)" in pgnn(*SWEEP, "trainer=cpu").stdout
    assert arrays == [(2, None), (2, None), (1, None)]


def test_a_gpu_is_asked_for_and_cancelled_jobs_are_not_submitted_again(pgnn, arrays):
    done = pgnn(*SWEEP, "trainer=gpu", "hydra.launcher.partition=gone", status=1)
    assert "were cancelled" in done.stderr and arrays == [(5, 1)]
