"""Models as a user would write them. `TRAP` in the environment makes one misbehave on cue."""

import os
import resource
import signal
import time
from pathlib import Path

import psutil
import torch


class Plain(torch.nn.Module):
    def __init__(self, nfeat, out_channels, width=8):
        super().__init__()
        self.first, self.second = torch.nn.Linear(nfeat, width), torch.nn.LazyLinear(out_channels)

    def forward(self, x, edge_index):
        assert type(x) is torch.Tensor and x.layout == torch.strided
        assert edge_index.dtype == torch.long and len(edge_index) == 2
        hidden = torch.dropout(self.first(x).relu(), 0.5, self.training)
        sources, targets = edge_index
        return self.second(hidden.index_add(0, targets, hidden[sources]))


class Trapped(Plain):
    def forward(self, x, edge_index):
        action, _, seed = os.environ.get("TRAP", "").partition("@")
        if self.training and seed in ("*", str(torch.initial_seed())):
            spring(action)
        return super().forward(x, edge_index)


def spring(action):
    if action == "raise":
        raise RuntimeError("the trap was sprung")
    if action == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if action == "fill":
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
    if action == "hang":
        Path("hanging").touch()
        deadline = time.monotonic() + 120
        while Path("hanging").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    if action == "count":
        process = psutil.Process()
        with Path("counts").open("a") as file:
            usage = process.memory_info().rss, process.num_fds(), process.num_threads()
            print(torch.initial_seed(), *usage, file=file)
