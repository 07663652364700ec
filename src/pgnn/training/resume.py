"""A long fit saves its state now and then, and after a kill goes on to the same result."""

import random
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer

FORMAT = 1


class Saver(Callback):
    """Has Lightning write a checkpoint at the start of an epoch, with the generators added.

    Attributes:
        earlier_seconds: How long the fit had run when its state was saved.
    """

    def __init__(self, path: Path, pause: float) -> None:
        self.path, self.pause, self.earlier_seconds = path, pause, 0.0
        self._began = self._saved = time.monotonic()
        self._loaded: dict[str, Any] = {}

    def usable_path(self) -> Path | None:
        if not self.path.exists():
            return None
        try:
            stored = torch.load(self.path, "cpu", weights_only=True)
            if stored["callbacks"][self.state_key]["format"] == FORMAT:
                return self.path
        except Exception as error:
            warnings.warn(
                f"{self.path} cannot be read, so training starts anew: {error}", stacklevel=2
            )
        return None

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._module, self._began = module, time.monotonic()
        self._saved = self._began
        if state := self._loaded:
            self.earlier_seconds = state["seconds"]
            if state["objective"]:
                module.objective.load_state(module.model, state["objective"])
            random.setstate(state["python"])
            np.random.set_state(state["numpy"])
            torch.set_rng_state(state["torch"])

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Any, index: int) -> None:
        is_due = time.monotonic() - self._saved >= self.pause
        if index == 0 and trainer.current_epoch and trainer.strategy.broadcast(is_due):
            trainer.save_checkpoint(scratch := self.path.with_suffix(".tmp"))
            if trainer.is_global_zero:
                scratch.replace(self.path)
            self._saved = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if self._loaded:  # Or Lightning would skip this epoch's step of a plateau scheduler.
            trainer.fit_loop.restarting, self._loaded = False, {}

    def state_dict(self) -> dict[str, Any]:
        kind, keys, *rest = np.random.get_state()
        objective = getattr(getattr(self, "_module", None), "objective", None)
        return {
            "format": FORMAT,
            "seconds": self.earlier_seconds + time.monotonic() - self._began,
            "objective": getattr(objective, "state", dict)(),
            "python": random.getstate(),
            "numpy": (kind, np.asarray(keys).tolist(), *rest),
            "torch": torch.get_rng_state(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._loaded = state
