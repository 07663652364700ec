"""A callback that watches the ranks of a run."""

import os
import signal
from pathlib import Path

import torch
from pytorch_lightning import Callback


class Witness(Callback):
    """Each rank notes its process and its last weights. A file named kill ends rank 1."""

    def on_train_epoch_end(self, trainer, module):
        Path(f"pid-{os.getpid()}").touch()
        if Path("kill").exists() and trainer.global_rank == trainer.current_epoch == 1:
            Path("kill").unlink()
            os.kill(os.getpid(), signal.SIGKILL)

    def on_train_end(self, trainer, module):
        torch.save(module.state_dict(), f"weights-{trainer.global_rank}.pt")
