"""Label every node with saved models."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from pgnn.datasets import Dataset
from pgnn.errors import InputError
from pgnn.experiment import build
from pgnn.experiment.checks import suggestion
from pgnn.experiment.identity import code_hash
from pgnn.experiment.saved import SavedModel
from pgnn.experiment.spec import anchor_files, default_data_dir
from pgnn.experiment.trial import source_for
from pgnn.records.store import Finished
from pgnn.training.fit import predict
from pgnn.training.runtime import runtime


@dataclass(frozen=True)
class Prediction:
    """`probabilities` is `[nodes, classes]`: the mean over the runs that were used."""

    dataset: Dataset
    classes: list[str]
    probabilities: Tensor


def best_configuration(runs: Sequence[Finished]) -> list[Finished]:
    """The runs of the configuration whose mean validation score is highest.

    Runs of code that has since changed are passed over, unless there are no others.
    """
    problems = {
        (r.record.dataset, r.record.data_hash, r.record.split, r.record.metric) for r in runs
    }
    if len(problems) > 1:
        listed = "; ".join(f"{n} (data {h[:6]}, {s} split, {m})" for n, h, s, m in sorted(problems))
        raise InputError(
            f"these runs solve different problems, so none is best: {listed}. Choose with "
            "--dataset, or give the folder of one run"
        )
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.record.run_id):
        groups[run.record.config_id].append(run)
    current = [group for group in groups.values() if any(map(has_same_code, group))]
    return max(current or groups.values(), key=validation_mean)


def has_same_code(run: Finished) -> bool:
    assert run.folder is not None
    try:
        build.allow_imports(SavedModel.load(run.folder.weights).import_paths)
        return code_hash(run.record.config) == run.record.code_hash
    except InputError:
        return False


def validation_mean(runs: Sequence[Finished]) -> float:
    return fmean(run.record.metrics[f"val_{run.record.metric}"] for run in runs)


def restore(saved: SavedModel, changes: Mapping[str, Any]) -> tuple[nn.Module, Dataset]:
    """The model, and its graph as it is now. `changes` replaces settings of the dataset."""
    build.allow_imports(saved.import_paths)
    settings = dict(saved.config["dataset"])
    if "data_dir" in settings and not Path(settings["data_dir"]).is_dir():
        settings["data_dir"] = default_data_dir()
    for key in changes.keys() - settings.keys():
        raise InputError(f"there is no setting dataset.{key}{suggestion(key, settings)}")
    settings |= changes
    anchor_files(settings)
    dataset = build.load_dataset(settings, saved.encoding)
    sizes = saved.sizes | {"num_nodes": dataset.num_nodes}
    model = build.build_model(saved.config["model"], sizes)
    try:
        model.load_state_dict(saved.weights)
    except RuntimeError as error:
        resized = sizes != saved.sizes
        cause = "it has weights for each node" if resized else "its code has changed"
        raise InputError(f"the saved model does not fit: {cause}. Train it again") from error
    return model.eval(), dataset


def predict_with(runs: Sequence[Finished], changes: Mapping[str, Any]) -> Prediction:
    """Each run is repeated as it was scored: on its kind of device, with its threads."""
    total: Any = 0
    for run in runs:
        assert run.folder is not None
        saved = SavedModel.load(run.folder.weights)
        config = saved.config
        on_gpu = config["trainer"]["accelerator"] != "cpu"
        device = build.device_for("auto" if on_gpu else "cpu")
        with runtime(run.record.seed, config["threads"], config["fast"]):
            model, dataset = restore(saved, changes)
            inputs = source_for(model, dataset, device, config["fast"]).whole()
            total = total + predict(model.to(device), inputs).cpu().softmax(1, dtype=torch.float64)
    return Prediction(dataset, saved.classes, total / len(runs))
