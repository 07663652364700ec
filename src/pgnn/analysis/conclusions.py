"""What the scores show, and which model to use, in sentences that claim only what was tested."""

from collections.abc import Iterator

import pandas as pd

from pgnn.analysis.aggregate import against, aggregate, best_first, read_each
from pgnn.analysis.breakdowns import pooled_breakdown
from pgnn.analysis.cells import count_text, decimals, number, score_text
from pgnn.analysis.frame import by_task, run_frame
from pgnn.analysis.names import (
    SPARE,
    listing,
    method_keys,
    method_names,
    metric_name,
    shared_words,
    task_names,
)
from pgnn.analysis.statistics import LEVEL, Sampled, against_chance, node_difference
from pgnn.records.diagnostics import Diagnostics
from pgnn.records.store import Runs

# The models that ignore the edges, the simplest first.
_WITHOUT_EDGES = ["majority", "mlp"]
_TOO_OLD = "their runs do not hold the error of the test nodes; train them again with force=true"


def conclusions(table: pd.DataFrame) -> dict[str, str]:
    """For each task by name: which row is best, by how much, and whether noise could explain it."""
    return {place: " ".join(_conclusion(rows)) for place, rows in _by_task_name(table).items()}


def advice(stored: Runs) -> str:
    """Which model to use, chosen on validation, and whether the graph helped.

    There is a line for each task on which graph models met both boosted trees and a model that
    ignores the edges. With no such task, it is empty.
    """
    if not any(run.record.model == "boosted_trees" for run in stored.finished):
        return ""
    tasks, lines = _by_task_name(aggregate(run_frame(stored)).query("n > 0")), []
    for place, rows in tasks.items():
        others = set(rows["model"]).difference(_WITHOUT_EDGES)
        if others > {"boosted_trees"} and rows["model"].isin(_WITHOUT_EDGES).any():
            lines.append((f"{place}: " if len(tasks) > 1 else "") + _choice(rows))
    datasets = (run.record.config["dataset"] for run in stored.finished)
    if lines and any(each.get("edge_features", each.get("directed")) for each in datasets):
        lines.append(
            "The MLP too had the counts and sums of each node's own edges. To judge the graph as a "
            "whole, compare with model=mlp dataset.edge_features=false."
        )
    return "\n".join(lines)


def missed_classes(stored: Runs) -> str:
    """Which models, in their best configuration, give some class to no test node."""
    table, found = aggregate(run_frame(stored)).query("model != 'majority'"), []
    for _, row in best_first(table, "val_mean").drop_duplicates(["model", "dataset"]).iterrows():
        if (counts := pooled_breakdown(row)) and counts.missed:
            classes = listing([*map(repr, counts.missed)], most=3)
            found.append(f"{row['model']} never predicts {classes} on {row['dataset']}")
    if not found:
        return ""
    return (
        f"Check: {listing(sorted(found), most=4)}. If that matters, try objective=weighted, or "
        "dataset.metric=balanced_acc or average_precision."
    )


def _by_task_name(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each task, with a `title` and a `key` that tell them from each other."""
    has_one_metric = table.groupby("dataset")["metric"].nunique().max() == 1
    places = task_names(table, without=["metric"] if has_one_metric else [])
    said = shared_words(table)  # The caption has these.
    return {
        places[rows.index[0]]: rows.assign(title=method_names(rows, said), key=method_keys(rows))
        for rows in by_task(table)
    }


def _conclusion(rows: pd.DataFrame) -> Iterator[str]:
    done = best_first(rows[rows["n"] > 0])
    if done.empty:
        yield "No run has finished."
        return
    best = done.iloc[0]
    if len(done) == 1:
        yield f"Only {best['title']} has a score: {_scored(best)}."
    else:
        yield from _lead(done)
    usual = done[done["recipe"] != SPARE]
    if best["recipe"] == SPARE and not usual.empty:
        yield (
            "Its settings were chosen with more labels than usual. Without such rows, "
            f"{usual['title'].iloc[0]} comes first, at {_mean_text(usual['mean'].iloc[0], best)}."
        )
    if (chosen := best_first(done, "val_mean").iloc[0]).name != best.name:
        yield f"By validation scores, one would choose {chosen['title']}."
    if missing := (rows["planned"] - rows["n"]).sum():
        yield f"Runs that have not finished are left out: {missing} of {rows['planned'].sum()}."


def _lead(done: pd.DataFrame) -> Iterator[str]:
    best, second, others = done.iloc[0], done.iloc[1], done.iloc[2:]
    test = against(best, done).loc[second.name]
    lead = _gap_text(best["mean"] - second["mean"], best)
    yield f"{best['title']} comes first, with {_scored(best)}, {lead} ahead of {second['title']}."
    if _gain(test["diff"], best) > 0:
        yield f"But on the splits that both have, it is {_gap_text(test['diff'], best)} behind."
    if test["test"] == "none":
        yield "That cannot be tested without several runs that vary, on the same splits."
        return
    verdict = "is more than" if test["p_holm"] < LEVEL else "cannot be told from"
    between = "splits" if test["test"] == "paired" else "seeds"
    yield f"That {verdict} the noise between {between}{_p_clause(test['p_holm'])}."
    if close := list(others["title"][others["best"]]):
        yield f"No test separates it from {listing(close, most=3)}."
    elif len(others):
        yield "Its lead over every other row is significant."


def _choice(rows: pd.DataFrame) -> str:
    """Only the row that validation chose is tested, so the test nodes choose nothing."""
    simplest_first = pd.concat([*(rows[rows["model"] == each] for each in _WITHOUT_EDGES), rows])
    best = best_first(simplest_first, "val_mean").iloc[0]
    if best["model"] == "majority":
        return (
            "Use none of these models: on validation, none beats guessing the same for every "
            f"node, which has {_scored(best)}."
        )
    found = f"{best['title']} is best on validation, and has {_scored(best)}"
    if (sampled := _sampled(best)) is None:
        return f"{found}. It cannot be tested against guessing, as {_TOO_OLD}."
    constant = (_sampled(row) for _, row in rows[rows["model"] == "majority"].iterrows())
    tests = [node_difference(sampled, each) for each in constant if each]
    tests.append(against_chance(sampled))
    if failed := [test for test in tests if not (_gain(test.diff, best) > 0 and test.p < LEVEL)]:
        guess = _mean_text(best["mean"] - failed[0].diff, best)
        margin = failed[0].diff_high - failed[0].diff
        error = f"a margin of error of {_gap_text(margin, best)}" if margin > 0 else "no test"
        return (
            f"Use none of these models: none can be told from guessing. {found}. Guessing has "
            f"{guess}, and {best['job'].test_nodes:,} test nodes allow {error}."
        )
    return (
        f"Use {best['title']} (model={best['key']}): it is best on validation, and has "
        f"{_scored(best)}. {_on_the_graph(best_first(rows, 'val_mean'))}"
    )


def _on_the_graph(rows: pd.DataFrame) -> str:
    """Each side is its first row, by validation, so the test scores can judge between them."""
    if (plain := rows[rows["model"] == "mlp"]).empty:
        return "To learn whether the graph helped, run model=mlp too."
    graph, mlp = rows[~rows["model"].isin(_WITHOUT_EDGES)].iloc[0], plain.iloc[0]
    ours, theirs = _sampled(graph), _sampled(mlp)
    if not (ours and theirs):
        return f"{graph['title']} cannot be tested against {mlp['title']}, as {_TOO_OLD}."
    test = node_difference(ours, theirs)
    if pd.isna(test.diff):
        return f"To learn whether the graph helped, run {mlp['title']} on the same splits."
    is_better = _gain(test.diff, graph) >= 0
    verdict, size = "It is not clear that the graph helped", "within"
    if test.p < LEVEL:
        verdict, size = "The graph helped" if is_better else "The graph did not help", "more than"
    return (
        f"{verdict}: {graph['title']} is {_gap_text(test.diff, graph)} "
        f"{'better' if is_better else 'worse'} than {mlp['title']}, which is {size} the noise of "
        f"seeds and test nodes{_p_clause(test.p)}."
    )


def _sampled(row: pd.Series) -> Sampled | None:
    if (found := read_each(row, Diagnostics.load)).empty:
        return None
    scale = 100 if row["unit"] == "fraction" else 1
    jackknife = pd.DataFrame([scale * each.jackknife for each in found], found.index)
    shuffled = pd.DataFrame([scale * each.shuffled for each in found], found.index)
    return Sampled(row["runs"]["score"], jackknife, shuffled)


def _gain(difference: float, row: pd.Series) -> float:
    """A difference in this row's metric, signed so that more is better."""
    return difference if row["higher_is_better"] else -difference


def _scored(row: pd.Series) -> str:
    """Such as `a test accuracy of 81.4 ± 0.7%`."""
    score = score_text(row, usual_count=count_text(row))
    return f"a test {metric_name(row['metric'])} of {score}{_percent(row)}"


def _mean_text(score: float, row: pd.Series) -> str:
    return f"{score:z.{decimals(row)}f}{_percent(row)}"


def _percent(row: pd.Series) -> str:
    return "%" if row["unit"] == "fraction" else ""


def _gap_text(gap: float, row: pd.Series) -> str:
    """The size of a difference in this row's metric, such as `1.2 points`."""
    digits, unit = decimals(row), " points" if row["unit"] == "fraction" else ""
    size = round(abs(gap), digits)
    return f"{size:.{digits}f}{unit}" if size else f"less than {0.1**digits:.{digits}f}{unit}"


def _p_clause(p: float) -> str:
    return " (p < 0.001)" if p < 0.001 else number(" (p = {:.3f})", p)
