"""One row for each configuration: its mean, its spread, and how it stands against the others."""

import pandas as pd

from pgnn.analysis.frame import METHOD, NAMES, TASK, headline
from pgnn.analysis.names import method_name, method_words
from pgnn.analysis.statistics import LEVEL, estimate_difference, estimate_mean, holm
from pgnn.errors import InputError


def aggregate(runs: pd.DataFrame) -> pd.DataFrame:
    """Summarise the test scores of each configuration in a frame of runs. The index is its id."""
    runs = runs.assign(test=headline(runs, "test"), val=headline(runs, "val"))
    runs = runs.assign(finished_split=runs["split_index"].where(runs["test"].notna()))
    table = runs.groupby("config_id", sort=False).agg(
        **{name: (name, "first") for name in NAMES},
        n=("test", "count"),
        planned=("test", "size"),
        splits=("finished_split", "nunique"),
        mean=("test", "mean"),
        std=("test", "std"),
        val_mean=("val", "mean"),
    )
    scores = _scores(runs)
    intervals = {config: estimate_mean(values) for config, values in scores.items()}
    table["ci_low"] = pd.Series({config: e.low for config, e in intervals.items()}, dtype=float)
    table["ci_high"] = pd.Series({config: e.high for config, e in intervals.items()}, dtype=float)
    table["best"] = False
    for _, rivals in table[table["n"] > 0].groupby(TASK):
        top = rivals["mean"].idxmax()
        p = _against(top, rivals.index, scores)["p_holm"]
        table.loc[[top, *p.index[p >= LEVEL]], "best"] = True
        table.loc[rivals.index[rivals["mean"] == rivals["mean"].max()], "best"] = True
    return table


def compare(table: pd.DataFrame, runs: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Add each row's difference from the baseline's row on the same task, with its test."""
    done = table[table["n"] > 0]
    words = done[METHOD].apply(method_words, axis=1, result_type="reduce")
    named = done.loc[[config for config in done.index if set(baseline.split()) <= words[config]]]
    if named.empty:
        raise InputError(f"no finished row matches {baseline!r}; choose one of {_choices(done)}")
    scores = _scores(runs)
    tasks = done.groupby(TASK)
    comparisons = []
    for task, candidates in _plainest(named).groupby(TASK):
        if len(candidates) > 1:
            raise InputError(f"{baseline!r} matches several rows; choose {_choices(candidates)}")
        tests = _against(candidates.index[0], tasks.get_group(task).index, scores)
        comparisons.append(tests.assign(baseline=method_name(candidates.iloc[0])))
    return table.join(pd.concat(comparisons))


def _plainest(rows: pd.DataFrame) -> pd.DataFrame:
    """`pgnn` means the plain model, where there is one, and not its ablations."""
    for is_plain in (lambda r: r["variant"] == "", lambda r: r["objective"] == "supervised"):
        if is_plain(rows).any():
            rows = rows[is_plain(rows)]
    return rows


def _choices(rows: pd.DataFrame) -> str:
    several = rows.groupby("model")["recipe"].transform("nunique") > 1
    names = (method_name(row, with_recipe=several[config]) for config, row in rows.iterrows())
    return ", ".join(map(repr, dict.fromkeys(names)))


def _scores(runs: pd.DataFrame) -> dict[str, pd.Series]:
    scores = headline(runs, "test").set_axis(runs["split_index"])
    groups = scores.groupby(runs["config_id"].to_numpy())
    return {config: values.dropna() for config, values in groups if values.notna().any()}


def _against(baseline: str, rivals: pd.Index, scores: dict[str, pd.Series]) -> pd.DataFrame:
    others = rivals.drop(baseline)
    found = [estimate_difference(scores[config], scores[baseline]) for config in others]
    estimates = [estimate for estimate, _ in found]
    tests = pd.DataFrame(estimates, others, ["diff", "diff_low", "diff_high", "p"], dtype=float)
    return tests.assign(p_holm=holm(tests["p"]), test=[test for _, test in found])
