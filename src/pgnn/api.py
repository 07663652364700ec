"""Train on a PyG graph from Python. Nothing is written or logged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from pgnn import datasets
from pgnn.experiment.composer import Composer
from pgnn.experiment.trial import Trial
from pgnn.training.inputs import InputSource


@dataclass(frozen=True)
class Result:
    """The selected weights, and what they make of the graph.

    Attributes:
        metrics: Scores as fractions, such as `val_acc`, `test_acc` and `test_macro_f1`.
        predictions: The predicted value of `y` for each node.
        probabilities: `[nodes, classes]`, with the columns in the order of `classes`.
        classes: The values that occur in `y`.
        history: One row an epoch.
        model: In evaluation mode, on the CPU.
        data: The graph as `model` was given it, with scaled features and undirected edges.
    """

    metrics: dict[str, float]
    predictions: Tensor
    probabilities: Tensor
    classes: Tensor
    history: pd.DataFrame
    model: nn.Module
    _dataset: datasets.Dataset = field(repr=False)

    @cached_property
    def data(self) -> Data:
        inputs = InputSource(self._dataset, torch.device("cpu"), fast=False).whole()
        edge_index, edge_weight = inputs.graph.edges
        return Data(inputs.x, edge_index, edge_weight=edge_weight if inputs.weighted else None)


def train(
    data: Data,
    model: str = "pgnn",
    *,
    seed: int = 0,
    overrides: Sequence[str] = (),
    config_dir: str | Path | None = None,
) -> Result:
    """Train one model, select its weights on validation, and score the test nodes once.

    Args:
        data: A graph with `edge_index` and `y`, in which −1 means unlabelled. Its `train_mask`,
            `val_mask` and `test_mask` are used if it has all three.
        model: The name of a model's config.
        seed: The same seed gives the same result. The caller's generators are left as they were.
        overrides: Settings as on the command line, such as `"model.dropout=0.3"`.
        config_dir: A folder of your own configs.

    Raises:
        InputError: If the graph or a setting is bad.
    """
    arguments = [f"model={model}", f"seed={seed}", "dataset=files", *overrides]
    spec = Composer(config_dir).compose(arguments)
    dataset = datasets.load(data, spec.config["dataset"]["scale"])
    with Trial.open(spec, dataset) as trial:
        fit = trial.fit()
        metrics = fit.metrics | trial.test(fit)
    logits, classes = fit.logits.cpu(), torch.tensor([int(name) for name in dataset.classes])
    predictions, history = classes[logits.argmax(dim=1)], pd.DataFrame(fit.history)
    network = trial.model.cpu()
    return Result(metrics, predictions, logits.softmax(dim=1), classes, history, network, dataset)
