"""One model, trained once, in memory. Sweeps, searches and the Python API all go through here."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

import torch
from torch import nn

from pgnn.datasets import Dataset
from pgnn.errors import InputError
from pgnn.experiment import build
from pgnn.experiment.spec import Spec
from pgnn.training.classifier import Method
from pgnn.training.data import SplitData
from pgnn.training.fit import Fit, fit, make_trainer, predict
from pgnn.training.inputs import InputSource, is_built_in, takes_weights
from pgnn.training.metrics import all_scores
from pgnn.training.runtime import runtime
from pgnn.training.selection import Selection

_cached_source = lru_cache(maxsize=1)(InputSource)


def source_for(model: nn.Module, dataset: Dataset, device: torch.device, fast: bool) -> InputSource:
    """Kept from one job to the next, so that a graph's operators are prepared only once."""
    if not is_built_in(model):  # It gets tensors of its own, which it may even change.
        return InputSource(dataset, device, fast=False)
    return _cached_source(dataset, device, fast and device.type == "cpu" and model.equivariant)


class Trial:
    """Building one checks all that can be checked without training. Use it through `Trial.open`."""

    def __init__(self, spec: Spec, dataset: Dataset, device: torch.device) -> None:
        config = spec.config
        self._metric = spec.metric
        self._data = SplitData(dataset, build.choose_split(spec, dataset), device)
        self.model = build.build_model(config["model"], build.sizes_of(dataset)).to(device)
        self._source = source_for(self.model, dataset, device, config["fast"])
        self.ignores_weights = dataset.weights is not None and not takes_weights(self.model)
        if not is_built_in(self.model):
            # This checks its output, and gives lazy layers their size.
            predict(self.model, self._source.whole())
            self.model.train()
        objective = build.build("objective", config["objective"])
        objective.check(self.model)
        selection = Selection(**config["selection"])
        watched = {selection.keep, selection.stop} - {"train_loss", "last", "never"}
        if watched and not objective.validates:
            raise InputError(
                f"objective={spec.objective} has no validation score to watch; set "
                "selection.keep=train_loss selection.stop=train_loss"
            )
        optimizer = build.build_optimizer(config["optimizer"], self.model, config["fast"])
        self._method = Method(self.model, objective, optimizer, selection, **config["augment"])
        try:
            self._trainer = make_trainer(**config["trainer"] | {"accelerator": device.type})
        except Exception as error:
            raise InputError(f"cannot build the trainer: {error}") from error

    @classmethod
    @contextmanager
    def open(
        cls, spec: Spec, dataset: Dataset, device: torch.device | None = None
    ) -> Iterator["Trial"]:
        """Inside the block, the seed and the thread count are the spec's."""
        config = spec.config
        build.allow_imports(spec.import_paths)
        device = device or build.device_for(config["trainer"]["accelerator"])
        with runtime(config["seed"], config["threads"], config["fast"]):
            yield cls(spec, dataset, device)

    def fit(self, report: Callable[[Mapping[str, float]], None] = lambda row: None) -> Fit:
        return fit(self._trainer, self._method, self._source, self._data, self._metric, report)

    def test(self, result: Fit) -> dict[str, float]:
        """The only place where test labels are read."""
        return all_scores("test", result.logits, self._data.test_dataloader().batch)
