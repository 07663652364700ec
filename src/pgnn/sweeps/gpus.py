"""Which GPU each process of a sweep gets. One small job would leave a GPU almost idle."""

import os
from collections.abc import Sequence

import torch

from pgnn.runs.planned import PlannedRun

CONTEXT_BYTES = 600e6  # What CUDA takes on the device for each process.
MOST_JOBS_A_GPU = 4


def on_gpu(runs: Sequence[PlannedRun]) -> bool:
    return any(run.job.config["trainer"]["accelerator"] != "cpu" for run in runs)


def gpu_turns(runs: Sequence[PlannedRun]) -> list[str]:
    """A `CUDA_VISIBLE_DEVICES` for each process that fits, the command's own first.

    Every GPU gets a job before any gets a second. There are none if the user chose the devices.
    """
    if not on_gpu(runs) or any("devices" in run.job.config["trainer"] for run in runs):
        return []
    count = torch.cuda.device_count()
    visible = os.getenv("CUDA_VISIBLE_DEVICES")
    names = visible.split(",")[:count] if visible else [*map(str, range(count))]
    job = CONTEXT_BYTES + 2 * max(run.memory for run in runs)  # The estimate may be half too low.
    room = [max(1, torch.cuda.get_device_properties(k).total_memory // job) for k in range(count)]
    return [
        name
        for turn in range(MOST_JOBS_A_GPU)
        for name, jobs in zip(names, room, strict=True)
        if turn < jobs
    ]
