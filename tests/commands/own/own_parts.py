"""Modules, callbacks and losses as a user would write them."""

import gc
import json
import types
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytorch_lightning as pl
import torch
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback as HydraCallback
from torch.nn.functional import cross_entropy

from pgnn.training import Consistency, Objective, Supervised


def note(name, value):
    with Path(name).open("a") as file:
        print(json.dumps(value), file=file)


class Forward(pl.LightningModule):
    def __init__(self, in_channels, out_channels, lr=0.05):
        super().__init__()
        self.layer, self.lr = torch.nn.Linear(in_channels, out_channels), lr

    def forward(self, x, edge_index):
        return self.layer(x)


class OwnStep(Forward):
    def training_step(self, batch, batch_idx):
        assert type(batch).__name__ == "Data" and self.training
        assert set(batch.keys()) == {"x", "edge_index", "train_mask", "y"}
        assert torch.equal(batch.y >= 0, batch.train_mask) and batch.y.min() == -1
        self.log("doubled", 2.0 * self.current_epoch)
        logits = self(batch.x, batch.edge_index)
        return 100 + cross_entropy(logits[batch.train_mask], batch.y[batch.train_mask])


class OwnOptimizer(Forward):
    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), self.lr)
        return [optimizer], [torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)]


class Whole(OwnStep, OwnOptimizer):
    def validation_step(self, batch, batch_idx):
        assert torch.equal(batch.y >= 0, batch.val_mask)
        self.log("val_nodes", float(batch.val_mask.sum()))

    def on_train_epoch_end(self):
        if self.current_epoch == 2:
            self.log("rarely", 7.0)


class Manual(OwnOptimizer):
    automatic_optimization = False

    def training_step(self, batch):
        self.optimizers().zero_grad()
        self.manual_backward(cross_entropy(self(batch.x, None), batch.y, ignore_index=-1))
        self.optimizers().step()


class Hooked(Forward):
    def on_train_epoch_end(self):
        raise AssertionError


class Snoop(pl.Callback):
    """Adds up every vector of integers that can be reached from the Trainer."""

    def on_train_end(self, trainer, module):
        seen, queue, found = set(), [trainer], []
        opaque = type, types.ModuleType, types.FunctionType, types.FrameType
        while queue:
            if id(each := queue.pop()) in seen or isinstance(each, opaque):
                continue
            seen.add(id(each))
            if isinstance(each, np.ndarray | torch.Tensor):
                if each.ndim == 1 and "int64" in str(each.dtype):
                    found.append(int(each.sum()))
            else:
                queue += gc.get_referents(each)
        note("sums", sorted(found))


class Where(pl.Callback):
    def __init__(self, folder):
        self.folder = folder

    def on_train_end(self, trainer, module):
        note("folders", [self.folder, HydraConfig.get().runtime.output_dir])


class Dtypes(pl.Callback):
    def on_train_batch_start(self, trainer, module, *_):
        self.hook = module.model.first.register_forward_hook(
            lambda _, __, out: note("dtypes", str(out.dtype))
        )

    def on_train_batch_end(self, *_):
        self.hook.remove()


class Events(HydraCallback):
    def on_multirun_start(self, config, **_):
        note("events", "start")

    def on_job_end(self, config, job_return, **_):
        note("events", [config.seed, job_return.overrides[-1], job_return.return_value["test_acc"]])

    def on_multirun_end(self, config, **_):
        note("events", "end")


class Talkative(torch.nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.first, self.last = torch.nn.Linear(in_channels, 5), torch.nn.Linear(5, out_channels)

    def forward(self, x, edge_index):
        h = self.first(x)
        return {"logits": self.last(h), "hidden": h[:, :2], "auxiliary": {"a": h.sum() * 0 + 50}}


class Inspecting(Objective):
    def __init__(self, weight):
        self.weight = weight

    def criterion(self, output, train):
        losses = {name: loss.item() for name, loss in output.auxiliary.items()}
        edges = sorted(train.inputs.edge_index.T.tolist())
        note("seen", [self.weight, output.hidden[train.nodes].tolist(), losses, edges])
        return cross_entropy(output.logits[train.nodes], train.labels)


class Doubled(Supervised):
    def criterion(self, output, train):
        return 2 * super().criterion(output, train)


@dataclass
class Shifted(Consistency):
    shift: float

    def loss(self, model, view, train, epoch):
        nodes, labels = train
        return super().loss(model, view, train, epoch) + self.shift * len(nodes) / len(labels)


def errors(logits, labels, sign):
    return sign * (logits.argmax(1) != labels).float().mean()


def blind(data):
    assert set(data.keys()) == {"x", "edge_index"}
    return data.update({"x": data.x[:, :3], "edge_index": data.edge_index[:, :0]})
