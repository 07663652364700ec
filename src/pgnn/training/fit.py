"""A stripped Lightning Trainer, and the fit that ends on the selected weights."""

import logging
import signal
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from pgnn.training.classifier import Method, NodeClassifier, finite
from pgnn.training.data import SplitData
from pgnn.training.inputs import Inputs, InputSource, is_built_in
from pgnn.training.metrics import all_scores


@dataclass(frozen=True)
class Fit:
    """The selected weights' logits and validation scores, and how training went."""

    logits: Tensor
    metrics: dict[str, float]
    history: list[dict[str, float]]
    best_epoch: int
    seconds: float


class _KeepSigterm(Callback):
    """Lightning answers SIGTERM by exiting with status 0. This puts the caller's handler back."""

    def __init__(self) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, *_: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self.handler)


def make_trainer(**settings: Any) -> Trainer:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    stripped: dict[str, Any] = {
        "devices": 1,
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
        "inference_mode": False,  # What a graph caches in validation must serve training too.
        "plugins": [LightningEnvironment()],  # On Slurm, requeueing is the launcher's business.
        "callbacks": [_KeepSigterm()],
    }
    with warnings.catch_warnings(action="ignore"):
        return Trainer(**stripped | settings)


def fit(
    trainer: Trainer,
    method: Method,
    source: InputSource,
    data: SplitData,
    metric: str,
    report: Callable[[Mapping[str, float]], None],
) -> Fit:
    """Train, and leave the selected weights in the model. The test loader is never opened."""
    start, model = time.perf_counter(), method.model
    train, val = data.train_dataloader().batch, data.val_dataloader().batch
    reach = model.reach if is_built_in(model) else None
    train_inputs = source.around(train.nodes, reach if method.objective.local else None)
    module = NodeClassifier(method, train_inputs, source.around(val.nodes, reach), metric, report)
    if not method.objective.validates:
        trainer.limit_val_batches = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"(pytorch_)?lightning")
        trainer.fit(module, datamodule=data)
    model.load_state_dict(module.best_weights)
    model.to(trainer.strategy.root_device).eval()
    method.objective.finish(model, source.whole(), train)
    logits = predict(model, source.whole())
    finite("a logit", logits.abs().max().item(), module.best_epoch)
    metrics = all_scores("val", logits, val)
    metrics["val_loss"] = cross_entropy(logits[val.nodes], val.labels).item()
    return Fit(logits, metrics, module.history, module.best_epoch, time.perf_counter() - start)


@torch.no_grad()
def predict(model: nn.Module, inputs: Inputs) -> Tensor:
    """The logits of every node, in the dataset's order."""
    return inputs.feed(model.eval())[inputs.rows]
