"""What a model is trained to do: the `objective` config group."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from pgnn.errors import InputError
from pgnn.training.data import Batch
from pgnn.training.inputs import Inputs

View = Callable[[], Inputs]
"""Each call augments the inputs afresh."""


class Objective:
    validates = True
    """Whether the logits mean anything during training."""

    local = False
    """Whether the loss looks at the training nodes alone."""

    def check(self, model: nn.Module) -> None:
        """Refuse a model that this objective cannot train."""

    def loss(self, model: nn.Module, view: View, train: Batch, epoch: int) -> Tensor:
        raise NotImplementedError

    def finish(self, model: nn.Module, inputs: Inputs, train: Batch) -> None:
        """A second stage, which starts from the selected weights."""


class Supervised(Objective):
    """Cross-entropy on the training nodes."""

    local = True

    def loss(self, model: nn.Module, view: View, train: Batch, epoch: int) -> Tensor:
        inputs = view()
        return cross_entropy(inputs.pick(inputs.feed(model), train.nodes), train.labels)


@dataclass
class Consistency(Objective):
    """GRAND's loss: cross-entropy on several random views, which are also asked to agree.

    On every node, each view's prediction is pulled towards the views' mean, sharpened by
    `temperature`. The pull grows to `weight` over the first `warmup_epochs`.
    """

    views: int
    weight: float
    temperature: float
    warmup_epochs: int

    def loss(self, model: nn.Module, view: View, train: Batch, epoch: int) -> Tensor:
        views = [view() for _ in range(self.views)]
        logits = [inputs.feed(model) for inputs in views]
        labelled = torch.cat([views[0].pick(each, train.nodes) for each in logits])
        supervised = cross_entropy(labelled, train.labels.repeat(self.views))
        # Classes first: torch vectorises a softmax along the nodes, but not along so few classes.
        predictions = torch.stack([each.T for each in logits]).softmax(dim=1)
        target = (predictions.detach().mean(dim=0).log() / self.temperature).softmax(dim=0)
        disagreement = (predictions - target).square().sum(dim=1).mean()
        return supervised + self.weight * min(1, epoch / max(self.warmup_epochs, 1)) * disagreement


@dataclass
class Infomax(Objective):
    """DGI's two stages: pretraining without labels, then a linear probe on frozen embeddings."""

    probe_steps: int
    probe_lr: float
    validates = False

    def check(self, model: nn.Module) -> None:
        if missing := [n for n in ("infomax_loss", "embed", "probe") if not hasattr(model, n)]:
            raise InputError(
                f"objective=infomax needs a model with {', '.join(missing)}, such as model=dgi"
            )

    def loss(self, model: nn.Module, view: View, train: Batch, epoch: int) -> Tensor:
        inputs = view()
        return model.infomax_loss(inputs.x, inputs.graph)  # type: ignore[operator]

    def finish(self, model: nn.Module, inputs: Inputs, train: Batch) -> None:
        with torch.no_grad():
            embeddings = model.embed(inputs.x, inputs.graph)  # type: ignore[operator]
        embeddings, probe = inputs.pick(embeddings, train.nodes), model.get_submodule("probe")
        optimizer = torch.optim.Adam(probe.parameters(), self.probe_lr)
        for _ in range(self.probe_steps):
            optimizer.zero_grad()
            cross_entropy(probe(embeddings), train.labels).backward()
            optimizer.step()
