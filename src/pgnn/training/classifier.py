"""The LightningModule that trains any model on any objective."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer

from pgnn.training.data import Batch
from pgnn.training.inputs import Inputs
from pgnn.training.metrics import METRICS
from pgnn.training.objectives import Objective
from pgnn.training.selection import Selection


class Diverged(ArithmeticError):
    """A loss stopped being a number, so the run has no result."""


def finite(name: str, value: float, epoch: int) -> float:
    if not math.isfinite(value):
        raise Diverged(f"{name} became {value} in epoch {epoch}; try a lower optimizer.lr")
    return value


@dataclass(frozen=True)
class Method:
    """A model, and how it is trained."""

    model: nn.Module
    objective: Objective
    optimizer: Optimizer
    selection: Selection
    drop_edge: float
    drop_node: float


class NodeClassifier(LightningModule):
    """An epoch is one full-batch step and one validation pass. The best weights stay in memory.

    Rows go straight to `report`, because `self.log` would double Lightning's cost an epoch.
    """

    def __init__(
        self,
        method: Method,
        train_inputs: Inputs,
        val_inputs: Inputs,
        metric: str,
        report: Callable[[Mapping[str, float]], None],
    ) -> None:
        super().__init__()
        self.model = method.model
        self.method, self.metric, self.report = method, metric, report
        self.train_inputs, self.val_inputs = train_inputs, val_inputs
        self.history: list[dict[str, float]] = []
        self.best_epoch = 0
        self.best_weights: dict[str, Tensor] = {}

    def configure_optimizers(self) -> Optimizer:
        return self.method.optimizer

    def training_step(self, batch: Batch) -> Tensor:
        epoch = len(self.history) + 1
        loss = self.method.objective.loss(self.model, self._view, batch, epoch)
        self.history.append({"epoch": epoch, "train_loss": finite("the loss", loss.item(), epoch)})
        return loss

    def validation_step(self, batch: Batch) -> None:
        logits = self.val_inputs.pick(self.val_inputs.feed(self.model), batch.nodes)
        row, loss = self.history[-1], cross_entropy(logits, batch.labels).item()
        row["val_loss"] = finite("the validation loss", loss, len(self.history))
        row[f"val_{self.metric}"] = METRICS[self.metric](logits, batch.labels)

    def on_train_epoch_end(self) -> None:
        row, epoch, selection = self.history[-1], len(self.history), self.method.selection
        loss = row.get("val_loss", 0.0) + (self._penalty() if selection.penalised else 0.0)
        if selection.observe(row["train_loss"], loss, row.get(f"val_{self.metric}", 0.0)):
            self.best_epoch = epoch
            self.best_weights = {k: v.clone() for k, v in self.model.state_dict().items()}
        if selection.should_stop and epoch >= (self.trainer.min_epochs or 0):
            self.trainer.should_stop = True
        self.report(row)

    def _view(self) -> Inputs:
        return self.train_inputs.augmented(self.method.drop_edge, self.method.drop_node)

    @torch.no_grad()
    def _penalty(self) -> float:
        return sum(
            group["weight_decay"] / 2 * float(parameter.square().sum())
            for group in self.method.optimizer.param_groups
            if group.get("weight_decay")
            for parameter in group["params"]
        )
