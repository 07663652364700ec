"""The values that each setting may take, by name. Models and the command line share them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from pgnn.errors import InputError


class Limit(NamedTuple):
    wanted: str
    allows: Callable[[Any], bool]


def _number(wanted: str, test: Callable[[float], bool]) -> Limit:
    def allows(value: Any) -> bool:
        real = isinstance(value, int | float) and not isinstance(value, bool)
        return real and math.isfinite(value) and test(value)

    return Limit(wanted, allows)


def whole(least: int, below: float = math.inf) -> Limit:
    wanted = f"a whole number, {least} or more" + (f" and below {below}" * (below < math.inf))
    return _number(wanted, lambda value: isinstance(value, int) and least <= value < below)


def one_of(*choices: str) -> Limit:
    return Limit(f"one of {', '.join(choices)}", lambda value: value in choices)


def optional(limit: Limit) -> Limit:
    return Limit(f"{limit.wanted}, or null", lambda value: value is None or limit.allows(value))


RATE = _number("at least 0 and below 1", lambda value: 0 <= value < 1)
SHARE = _number("above 0 and at most 1", lambda value: 0 < value <= 1)
POSITIVE = _number("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = _number("a number, 0 or more", lambda value: value >= 0)
SWITCH = Limit("true or false", lambda value: isinstance(value, bool))
COUNT = whole(1)

MODEL_LIMITS = {
    "alpha": SHARE,
    "attention_dropout": RATE,
    "b_rank": optional(COUNT),
    "batch_norm": SWITCH,
    "bias": SWITCH,
    "drop_node": RATE,
    "dropout": RATE,
    "dynamics": one_of("diffusion", "mixed"),
    "gradient_steps": COUNT,
    "heads": COUNT,
    "hidden_channels": COUNT,
    "hops": COUNT,
    "init": one_of("glorot", "fan_out"),
    "input_dropout": optional(RATE),
    "lambda_form": one_of("node", "scalar", "fixed"),
    "lambda_init": POSITIVE,
    "lambda_range": _number("a number above 1", lambda value: value > 1),
    "laplacian": one_of("normalised", "combinatorial"),
    "learn_epsilon": SWITCH,
    "max_steps": COUNT,
    "num_layers": COUNT,
    "operator": one_of("symmetric", "random_walk"),
    "order": COUNT,
    "output_dropout": optional(RATE),
    "output_heads": COUNT,
    "self_weight": SWITCH,
    "smoothing": NOT_NEGATIVE,
    "sqrt_degree": COUNT,
    "step_size": POSITIVE,
    "t": NOT_NEGATIVE,
    "theta": POSITIVE,
    "tolerance": NOT_NEGATIVE,
    "true_j0": SWITCH,
    "use_b": SWITCH,
    "value_dropout": RATE,
    "w0": one_of("restart", "state"),
    "weight_form": one_of("full", "diagonal", "fixed"),
    "z_radius": SHARE,
}


def require(name: str, value: Any, limit: Limit) -> None:
    if not limit.allows(value):
        raise InputError(f"{name} is {value!r}, but must be {limit.wanted}")


def check_arguments(arguments: dict[str, Any]) -> None:
    """Check a constructor's `locals()`."""
    for name, value in arguments.items():
        if name in MODEL_LIMITS:
            require(name, value, MODEL_LIMITS[name])
