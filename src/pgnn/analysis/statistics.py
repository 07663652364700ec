"""Intervals and tests for a row's scores, given as a Series indexed by split.

On one split the runs are independent draws of training noise: two models that share a seed share
nothing else. On several splits the runs of a split are alike, so each split counts once, by its
mean, and two models are paired on it.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.05


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value for its being 0. Unknowns are NaN."""

    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def estimate_mean(scores: pd.Series) -> Estimate:
    """Student's t over the runs on one split, or over the means of several splits."""
    return _one_sample(_split_means(scores) if scores.index.nunique() > 1 else scores)


def estimate_difference(scores: pd.Series, baseline: pd.Series) -> tuple[Estimate, str]:
    """Compare two rows on the splits that they share, and name the test: welch, paired or none."""
    shared = scores.index.intersection(baseline.index).unique()
    if len(shared) == 0:
        return Estimate(math.nan), "none"
    if len(shared) == 1:
        estimate, test = _welch(scores.loc[shared], baseline.loc[shared]), "welch"
    else:
        differences = (_split_means(scores) - _split_means(baseline)).loc[shared]
        estimate, test = _one_sample(differences), "paired"
    return estimate, "none" if math.isnan(estimate.p) else test


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjust p-values for their number, by Holm's method. A NaN is no test, and stays NaN."""
    p = np.array(p_values, dtype=float)
    tests = np.count_nonzero(~np.isnan(p))
    rising = np.argsort(p)[:tests]
    p[rising] = np.maximum.accumulate(p[rising] * np.arange(tests, 0, -1)).clip(max=1)
    return p


def _split_means(scores: pd.Series) -> pd.Series:
    return scores.groupby(level=0).mean()


def _one_sample(values: pd.Series) -> Estimate:
    return _student(values.mean(), values.var() / len(values), len(values) - 1)


def _welch(a: pd.Series, b: pd.Series) -> Estimate:
    var_a, var_b = a.var() / len(a), b.var() / len(b)
    variance = var_a + var_b
    dof = variance**2 / (var_a**2 / (len(a) - 1) + var_b**2 / (len(b) - 1)) if variance > 0 else 1
    return _student(a.mean() - b.mean(), variance, dof)


def _student(value: float, variance: float, dof: float) -> Estimate:
    from scipy.special import stdtr, stdtrit  # scipy.stats would take a second to import

    if math.isnan(variance):
        return Estimate(value)
    if variance < 1e-18:  # Equal scores leave only rounding error, which is no evidence.
        return Estimate(value, value, value, float(abs(value) < 1e-9))
    error = math.sqrt(variance)
    margin = stdtrit(dof, 1 - LEVEL / 2) * error
    return Estimate(value, value - margin, value + margin, 2 * stdtr(dof, -abs(value) / error))
