"""Ctrl-C and SIGTERM end a sweep at once, with the usual status, whatever is running."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import psutil

from pgnn.errors import Interrupted

_received: list[int] = []


@contextmanager
def interruptible() -> Iterator[None]:
    def handle(number: int, _: Any) -> None:
        _received.append(number)
        raise Interrupted(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
        raise_if_interrupted()
    except Exception:
        raise_if_interrupted()
        raise
    finally:
        _received.clear()
        for number, handler in before.items():
            signal.signal(number, handler)


def raise_if_interrupted() -> None:
    """Python drops an exception that is raised in a finaliser or a C callback, so ask again."""
    if _received:
        raise Interrupted(_received[0])


@cache
def follow_parent(parent: int) -> None:
    """In a local worker: leave Ctrl-C to the parent, and exit if the parent is killed."""
    if parent == os.getpid():
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while parent in (process.pid for process in psutil.Process().parents()):
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
