"""The process-wide settings that a run's speed and its last digits depend on."""

import ctypes
import platform
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch

from pgnn.ops import use_kernels


@contextmanager
def runtime(seed: int, threads: int, fast: bool) -> Iterator[None]:
    """Make a block's result depend on these three alone, and then restore the caller's state."""
    before = torch.get_num_threads(), random.getstate(), np.random.get_state()
    deterministic = torch.are_deterministic_algorithms_enabled()  # A Trainer may set this.
    in_use = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    torch.set_num_threads(threads)
    # Weight decay drives unused weights into the denormal range, where a CPU is very slow.
    torch.set_flush_denormal(fast)
    try:
        with torch.random.fork_rng(devices=in_use), use_kernels(fast):
            random.seed(seed)
            np.random.seed(seed)
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_flush_denormal(False)
        if torch.are_deterministic_algorithms_enabled() != deterministic:
            torch.use_deterministic_algorithms(deterministic)
        torch.set_num_threads(before[0])
        random.setstate(before[1])
        np.random.set_state(before[2])


@cache
def reuse_freed_memory() -> None:
    """Have glibc keep freed blocks, or every large tensor of every epoch is paged in anew."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, -1)
