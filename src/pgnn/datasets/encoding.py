"""The schema of `Dataset.saved_encoding`, which a saved model is checked against on reading."""

from typing import Literal, Self

from pydantic import BaseModel, FiniteFloat, PositiveFloat, PositiveInt, model_validator

from pgnn.datasets.dataset import Encoding


class _Part(BaseModel, strict=True, defer_build=True):
    """A user's own `Source` may add keys, which are passed over."""


class _Scaling(_Part, extra="forbid"):
    kind: Literal["rows", "columns", "none"]
    shift: list[FiniteFloat] = []
    divisor: list[PositiveFloat] = []


class _Column(_Part):
    name: str
    categories: list[str] = []
    words: list[str] = []
    dates: str = ""
    mean: FiniteFloat | list[FiniteFloat] = 0


class _EdgeColumn(_Column):
    kind: Literal["amounts", "times", "categories"]
    unit: PositiveFloat = 1

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed = {"amounts": set(), "times": {"unit"}, "categories": {"categories"}}[self.kind]
        if self.model_fields_set & {"unit", "categories"} != needed:
            raise ValueError(f"its keys are not those of {self.kind}")
        return self


class _Encoding(_Part):
    width: PositiveInt
    classes: list[str]
    scaling: _Scaling
    weighted: bool = False
    directed: bool = False
    mapped: bool = False
    landmarks: list[list[int]] = []
    columns: list[_Column] = []
    vocabulary: list[str] = []
    edge_columns: list[_EdgeColumn] = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        sizes = {len(self.scaling.shift), len(self.scaling.divisor)}
        if self.scaling.kind == "columns" and sizes != {self.width}:
            raise ValueError(f"its scaling does not fit its {self.width:,} features")
        if len(self.model_fields_set & {"columns", "vocabulary"}) == 1:
            raise ValueError("it has only one of columns and vocabulary")
        return self


def checked_encoding(encoding: Encoding) -> Encoding:
    """Raises pydantic's `ValidationError` if no dataset could have given it."""
    _Encoding.model_validate(encoding)
    return encoding
