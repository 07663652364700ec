"""When a search gives up a trial that lags. Each rule is given the finished trials, best first."""

from collections.abc import Sequence
from statistics import median

from optuna.trial import FrozenTrial

ENOUGH = 3
"""Nothing is pruned until so many trials have finished."""


def bars(ranked: Sequence[FrozenTrial], is_fraction: bool = True) -> list[float]:
    """At each check: a point below the lowest that any of the better half of the trials stood.

    The median would be too strict, since strong regularisation starts slowly and ends well. For a
    score in other units, a point is a hundredth of it.
    """
    better = ranked[: max(len(ranked) // 2, ENOUGH)]
    curves = [trial.user_attrs["curve"] for trial in better if trial.user_attrs.get("curve")]
    if len(curves) < ENOUGH:
        return []
    checks = range(max(map(len, curves)))
    lowest = (min(curve[min(k, len(curve) - 1)] for curve in curves) for k in checks)
    return [each - 0.01 * (1 if is_fraction else abs(each)) for each in lowest]


def is_below_median(mean: float, step: int, ranked: Sequence[FrozenTrial]) -> bool:
    """Whether a trial's mean after this seed or split is worse than the others' were."""
    others = [trial.intermediate_values[step] for trial in ranked]
    return len(others) >= ENOUGH and mean < median(others)
