"""One row for each configuration: its mean, its spread, and how it stands against the others."""

import pandas as pd

from pgnn.analysis.frame import NAMES, TASK, headline, scores_by_config
from pgnn.analysis.names import method_names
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
    scores = scores_by_config(runs)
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
    """Add each row's difference from the baseline's row on the same task, with its test.

    `baseline` is a model's name, and any words that pick one of its rows, such as `recipe=tuned`.
    """
    done = table[table["n"] > 0]
    done = done.assign(name=method_names(done))
    named = _matching(done, set(baseline.split()))
    if named.empty:
        raise InputError(f"no finished row matches {baseline!r}; choose from {_choices(done)}")
    scores, tasks = scores_by_config(runs), done.groupby(TASK)
    comparisons = []
    for task, matches in named.groupby(TASK):
        if len(matches) > 1:
            raise InputError(f"{baseline!r} matches several rows; choose from {_choices(matches)}")
        tests = _against(matches.index[0], tasks.get_group(task).index, scores)
        comparisons.append(tests.assign(baseline=matches["name"].iloc[0]))
    return table.join(pd.concat(comparisons))


def _matching(rows: pd.DataFrame, words: set[str]) -> pd.DataFrame:
    """The rows with all of the words. `pgnn` means the plain model, and not its ablations."""
    if rows.empty:
        return rows
    full = rows["name"] + " objective=" + rows["objective"] + " recipe=" + rows["recipe"]
    rows = rows[full.str.split().map(words.issubset)]
    if (exact := rows["variant"].str.split().map(words.issuperset)).any():
        rows = rows[exact]
    if (supervised := rows["objective"] == "supervised").any():
        rows = rows[supervised]
    return rows


def _choices(rows: pd.DataFrame) -> str:
    return ", ".join(map(repr, rows["name"].unique())) or "the runs once they have finished"


def _against(baseline: str, rivals: pd.Index, scores: dict[str, pd.Series]) -> pd.DataFrame:
    others = rivals.drop(baseline)
    found = [estimate_difference(scores[config], scores[baseline]) for config in others]
    estimates = [estimate for estimate, _ in found]
    tests = pd.DataFrame(estimates, others, ["diff", "diff_low", "diff_high", "p"], dtype=float)
    return tests.assign(p_holm=holm(tests["p"]), test=[test for _, test in found])
