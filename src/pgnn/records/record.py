"""The result record, and its JSON form."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

FORMAT = 1
METRICS = "acc", "macro_f1", "roc_auc", "average_precision", "balanced_acc"
"""The built-in ones, which are fractions."""


class UnreadableRecord(ValueError):
    """The text is damaged, or comes from a later release."""


class LaterFormat(UnreadableRecord):
    """Nothing is wrong with it, so nothing may replace it."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """A run as planned: everything that is known before training.

    Attributes:
        run_id: A hash of all that affects the result. Equal ids mean the same run.
        config_id: The same hash without the seed and the split's index. Runs that share it, and
            no others, belong in one row of a table.
        split: The kind of split: public, random, full or geom-gcn.
        split_index: The number of a stored split, or the seed of a random one.
        recipe: Where the settings came from: published, tuned, tuned+spare, preset or none.
        edits: The keys that the command line changed from the recipe.
        metric: What heads the table: one of `METRICS`, or the name of a user's own.
        config: The resolved settings, nested as on the command line, without the seed.
        overrides: The arguments that make `pgnn run` do this job alone.
        command: The command that planned the job.
    """

    run_id: str
    config_id: str
    model: str
    dataset: str
    objective: str
    split: str
    split_index: int
    seed: int
    recipe: str
    edits: list[str]
    metric: str
    config: dict[str, Any]
    data_hash: str
    code_hash: str
    overrides: list[str]
    command: str

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32 or not isinstance(self.config.get("dataset", {}), dict):
            raise ValueError("its seed or its dataset is one that no run can have")

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            stored = json.loads(text)
            if (version := stored["format"]) == FORMAT:
                return _schema(cls).validate_json(text, strict=True)
        except KeyError as error:
            raise UnreadableRecord(f"it has no {error} field") from error
        except ValidationError as error:
            where, problem = (error.errors()[0][key] for key in ("loc", "msg"))
            raise UnreadableRecord(": ".join(map(str, [*where, problem]))) from error
        except (TypeError, ValueError) as error:
            raise UnreadableRecord(str(error)) from error
        raise LaterFormat(f"it has format {version!r}, not {FORMAT}; upgrade pgnn to read it")


@dataclass(frozen=True, kw_only=True)
class Record(Job):
    """A finished run.

    Attributes:
        metrics: Scores of the selected weights as fractions, such as `val_acc` and
            `test_macro_f1`, and their `val_loss`.
        epochs: How many epochs were run.
        best_epoch: The epoch, counted from 1, whose weights were selected.
        finished_at: UTC time in ISO 8601.
        weights_hash: That of `model.pt`. The first release wrote none.
    """

    metrics: dict[str, float]
    epochs: int
    best_epoch: int
    fit_seconds: float
    versions: dict[str, str]
    device: str
    finished_at: str
    weights_hash: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in {"val_acc", "test_acc", f"val_{self.metric}", f"test_{self.metric}"}:
            if not math.isfinite(self.metrics[name]):
                raise ValueError(f"{name} is {self.metrics[name]}")
        for name, score in self.metrics.items():
            if name.partition("_")[2] in METRICS and not 0 <= score <= 1:
                raise ValueError(f"{name} is {score}, which is no fraction")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested settings into the dotted keys of the command line."""
    flat = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


_schema: Callable[[type], Any] = cache(TypeAdapter)
