"""Bounds, declared as the types of the arguments that they bound, and checked by pydantic.

@checked
class Net(nn.Module):
    def __init__(self, layers: Count = 2, dropout: Rate = 0.5): ...
"""

import inspect
from functools import wraps
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, validate_call

from pgnn.errors import InputError

__all__ = ["Count", "NotNegative", "Positive", "Rate", "Seed", "Share", "Whole", "checked"]

Count = Annotated[int, Field(strict=True, ge=1)]
Whole = Annotated[int, Field(strict=True, ge=0)]
Seed = Annotated[Whole, Field(lt=2**32)]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Rate = Annotated[NotNegative, Field(lt=1)]
Share = Annotated[Positive, Field(le=1)]

Class = TypeVar("Class", bound=type[Any])


class OutOfBounds(InputError):
    """Its message begins with the argument's name, so a config's section can be put before it."""


def checked(cls: Class) -> Class:
    """Have a class refuse, with an `InputError`, arguments that don't fit their annotations."""
    init, names = cls.__init__, list(inspect.signature(cls.__init__).parameters)
    config = ConfigDict(arbitrary_types_allowed=True, defer_build=True)
    validated = validate_call(init, config=config)  # type: ignore[call-overload]

    @wraps(init)
    def check_and_init(*args: Any, **kwargs: Any) -> None:
        inspect.signature(init).bind(*args, **kwargs)  # A wrong call stays a TypeError.
        try:
            validated(*args, **kwargs)
        except ValidationError as error:
            first, *_ = error.errors()[0]["loc"]
            raise _refusal(names[first] if isinstance(first, int) else first, error) from None

    cls.__init__ = check_and_init
    return cls


def require(name: str, value: Any, bound: Any) -> None:
    """Check a single value that is no constructor's argument."""
    try:
        TypeAdapter(bound).validate_python(value)
    except ValidationError as error:
        raise _refusal(name, error) from None


def _refusal(name: object, error: ValidationError) -> OutOfBounds:
    found = error.errors()[0]
    wanted = found["msg"].partition("should ")[2] or f"differ ({found['msg']})"
    return OutOfBounds(f"{name} is {found['input']!r}, but must {wanted}")
