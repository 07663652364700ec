"""`trainer=ddp`: one run in several processes, its ranks. Rank 0 alone writes and logs."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any
from unittest.mock import patch

from lightning_fabric.plugins.environments.lightning import find_free_network_port
from torch import multiprocessing

from pgnn.errors import InputError
from pgnn.signals import follow_parent, raise_if_interrupted
from pgnn.training.fit import DDP_STRATEGIES, outside_cluster


def processes_of(config: dict[str, Any]) -> int:
    """How many processes a run starts on each machine: none, without DDP."""
    trainer = config["trainer"]
    if trainer.get("strategy") not in DDP_STRATEGIES:
        return 0
    devices = trainer.get("devices", 1)
    if not (isinstance(devices, list) or (type(devices) is int and devices > 0)):
        raise InputError(f"trainer.devices is {devices!r}, but DDP needs a number, such as 2")
    return len(devices) if isinstance(devices, list) else devices


def outside_rank(config: dict[str, Any]) -> int | None:
    """This process's rank, if torchrun or Slurm has started one for each."""
    if config["trainer"].get("strategy") not in DDP_STRATEGIES:
        return None
    cluster = outside_cluster()
    return cluster.global_rank() if cluster else None


def on_each_rank(work: Callable[[int], None], count: int) -> None:
    """Start them on this machine. If one fails, or this process ends, so do the others."""
    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(find_free_network_port())}
    given = work, os.environ | meeting | {"WANDB_SERVICE": ""}, os.getpid()
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    multiprocessing.set_forkserver_preload(["pgnn.runs.run"])  # Once for all the jobs.
    quiet = patch.dict(os.environ, TORCH_CPP_LOG_LEVEL=os.getenv("TORCH_CPP_LOG_LEVEL", "ERROR"))
    with quiet, _without_main():
        ranks: Any = multiprocessing.start_processes(
            _rank, given, count, join=False, start_method="forkserver"
        )
    try:
        while not ranks.join(timeout=0.2, grace_period=0):
            raise_if_interrupted()
    except multiprocessing.ProcessRaisedException as error:
        raise RuntimeError(str(error).strip().splitlines()[-1]) from error
    finally:
        for process in ranks.processes:
            process.kill()
            process.join()


@contextmanager
def _without_main() -> Iterator[None]:
    """Each rank would otherwise run the script that called `pgnn.sweep` once more."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _rank(rank: int, work: Callable[[int], None], environment: dict[str, str], parent: int) -> None:
    follow_parent(parent)
    os.environ.update(environment, LOCAL_RANK=str(rank))
    work(rank)
