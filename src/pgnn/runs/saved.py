"""A saved model: the selected weights, and all that is needed to encode a graph for them again."""

import io
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from pgnn.atomic import atomic_file
from pgnn.errors import InputError

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class SavedModel:
    """Tensors and plain types only, so that loading it unpickles no code.

    Attributes:
        config: The run's resolved settings.
        sizes: The numbers of features, classes and nodes that the model was built for.
        encoding: The dataset's columns, categories and scaling.
        import_paths: Where the user's own modules were found.
    """

    config: dict[str, Any]
    sizes: dict[str, int]
    weights: dict[str, Tensor]
    classes: list[str]
    encoding: dict[str, Any]
    import_paths: list[str]

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()  # torch would turn a full disk into a RuntimeError.
        torch.save({"format": FORMAT, **vars(self)}, buffer)
        with atomic_file(path) as file:
            file.write(buffer.getbuffer())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
            if stored["format"] == FORMAT:
                return cls(**{field.name: stored[field.name] for field in fields(cls)})
        except Exception as error:
            raise InputError(
                f"{path} is missing or damaged; train it again with force=true"
            ) from error
        raise InputError(f"{path} has format {stored['format']}; upgrade pgnn to read it")
