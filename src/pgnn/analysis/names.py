"""How a table's rows and columns are named: in the words of the command line, and for a reader."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from pgnn.analysis.labels import KNOWN_LABELS, words_of

SPARE = "tuned+spare"
SEEN = "§"

MODEL_NAMES = {
    "appnp": "APPNP",
    "boosted_trees": "Boosted trees",
    "cheb": "ChebNet",
    "chebnet2": "ChebNetII",
    "correct_smooth": "Correct & Smooth",
    "dgi": "DGI",
    "dropedge": "DropEdge",
    "fagcn": "FAGCN",
    "gat": "GAT",
    "gat_star": "GAT*",
    "gcn": "GCN",
    "gcn_star": "GCN*",
    "gcnii": "GCNII",
    "gin": "GIN",
    "gind": "GIND",
    "gprgnn": "GPR-GNN",
    "grand": "GRAND",
    "jknet": "JKNet",
    "label_propagation": "Label propagation",
    "majority": "Majority class",
    "mlp": "MLP",
    "pdegcn": "PDE-GCN",
    "pgnn": "PGNN",
    "pgnn_deep": "PGNN-deep",
    "pgnn_lite": "PGNN-lite",
    "pgnn_literal": "PGNN-literal",
    "polynormer": "Polynormer",
    "sage_star": "SAGE*",
    "sgc": "SGC",
    "sgformer": "SGFormer",
}
REGRESSION_NAMES = {"majority": "Mean", "correct_smooth": "Spread residuals"}
DATASET_NAMES = {
    "actor": "Actor",
    "amazon_computers": "Amazon Computers",
    "amazon_photo": "Amazon Photo",
    "amazon_ratings": "Amazon-ratings",
    "chameleon_filtered": "Chameleon-filtered",
    "citeseer": "CiteSeer",
    "coauthor_cs": "Coauthor CS",
    "coauthor_physics": "Coauthor Physics",
    "cora": "Cora",
    "cornell": "Cornell",
    "karate": "Karate club",
    "minesweeper": "Minesweeper",
    "ogbn_arxiv": "ogbn-arxiv",
    "pcg": "PCG",
    "pubmed": "PubMed",
    "questions": "Questions",
    "roman_empire": "Roman-empire",
    "squirrel_filtered": "Squirrel-filtered",
    "synthetic": "Synthetic",
    "texas": "Texas",
    "tolokers": "Tolokers",
    **{f"us_county_{x}": f"US {x}" for x in ("election", "unemployment", "income", "education")},
    "wikics": "WikiCS",
    "wisconsin": "Wisconsin",
}
SPLIT_NAMES = {"geom-gcn": "Geom-GCN", "kfold": "k-fold"}
METRIC_NAMES = {
    "acc": "accuracy",
    "macro_f1": "macro-F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "balanced_acc": "balanced accuracy",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
}


def display_names(keys: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """A user's own name stays as typed. If it is `GCN`, the built-in one remains `gcn`."""
    taken = set(keys)
    return keys.map(lambda key: key if names.get(key, key) in taken else names[key]).astype("str")


def method_keys(table: pd.DataFrame) -> pd.Series:
    """Name each row in the words of the command line, such as `pgnn objective=consistency`."""
    objective, recipe = _objective_and_recipe(table)
    words = _around(" objective=", objective) + _around(" recipe=", recipe)
    return table["model"] + words + _around(" ", table["variant"])


def method_names(table: pd.DataFrame, without: Collection[str] = ()) -> pd.Series:
    """Name each row for a reader, such as `PGNN model.order=1 (consistency, tuned)`."""
    objective, recipe = _objective_and_recipe(table)
    asides = (objective + ", " + recipe.replace("none", "no recipe")).str.strip(", ")
    has_seen = table.groupby(["model", "objective", "recipe", "variant"])["tuned_on_test"]
    marks = seen_marks(has_seen.transform("any"))
    return _model_names(table, without) + _around(" (", asides, ")") + marks


def seen_marks(tuned_on_test: pd.Series) -> pd.Series:
    return tuned_on_test.map({True: SEEN, False: ""}).astype("str")


def task_names(table: pd.DataFrame, without: Collection[str] = ()) -> pd.Series:
    """Name each row's task, such as `Cora, random split (accuracy)`.

    `without` may hold `split` and `metric`, if those are said elsewhere.
    """
    task = table["task"].str.replace(" transform.", " ")
    split = "" if "split" in without else _around(", ", table["split"].map(split_name))
    metrics = display_names(table["metric"], METRIC_NAMES)
    metric = "" if "metric" in without else _around(" (", metrics, ")")
    return display_names(table["dataset"], DATASET_NAMES) + split + _around(", ", task) + metric


def method_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The cells that name each row's method, under their headings, without what all rows share."""
    values, models = shared_values(table), _model_names(table, without=shared_words(table))
    others = {key.title(): table[key] for key in ("objective", "recipe") if key not in values}
    return pd.DataFrame({"Model": models} | others)


def shared_values(table: pd.DataFrame) -> dict[str, str]:
    """The objective, recipe, split and metric, of which those that never vary.

    A row must carry `tuned+spare` wherever it is copied to, so that never counts as shared.
    """
    values = {key: table[key].unique() for key in ("objective", "recipe", "split", "metric")}
    return {key: each[0] for key, each in values.items() if len(each) == 1 and each[0] != SPARE}


def shared_words(table: pd.DataFrame) -> list[str]:
    """The words that every row's variant has."""
    first, *others = map(words_of, table["shown_variant"])
    return [word for word in first if all(word in other for other in others)]


def split_name(split: str) -> str:
    """A dataset's own split goes without saying."""
    return "" if split == "public" else f"{SPLIT_NAMES.get(split, split)} split"


def metric_name(metric: str) -> str:
    """A user's own metric goes by its own name."""
    return METRIC_NAMES.get(metric, metric)


def footnotes(rows: pd.DataFrame) -> list[str]:
    """What must be said wherever these rows are shown."""
    notes, is_spare = [], rows["recipe"] == SPARE
    if is_spare.any():
        split = "the search's split" if rows["tuned_on_test"][is_spare].any() else "the split"
        notes.append(
            f"{SPARE}: settings chosen on the labels of spare nodes, which are in no part of "
            f"{split}: more labels than the usual protocol has."
        )
    if rows["tuned_on_test"].any():
        notes.append(
            f"{SEEN}: the recipe was chosen on the labels of some of these test nodes, so the "
            "score may be too high."
        )
    datasets = display_names(rows["dataset"], DATASET_NAMES)
    for dataset, columns in dict.fromkeys(zip(datasets, rows["left_out"], strict=True)):
        if columns:
            notes.append(f"Columns of {dataset} left out, as they give the labels away: {columns}.")
    return notes


def listing(items: Sequence[str], most: int = 5) -> str:
    """Such as `a, b and c`, or `a, b and 7 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _model_names(table: pd.DataFrame, without: Collection[str] = ()) -> pd.Series:
    """Each row's name in its experiment, or else its model's, and then its variant."""
    variants = [
        " ".join(_readable(word) for word in words_of(variant) if word not in without)
        for variant in table["shown_variant"]
    ]
    is_regression = table["metric"].isin(["r2", "rmse", "mae"]).all()
    models = display_names(
        table["model"], MODEL_NAMES | (REGRESSION_NAMES if is_regression else {})
    )
    models = table["name"].where(table["name"] != "", models)
    return (models + " " + variants).str.strip()


def _readable(word: str) -> str:
    key, _, share = word.partition("=")
    if key == KNOWN_LABELS and float(share):
        return f"+ known labels ({float(share):.0%})"
    return word


def _objective_and_recipe(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each row's objective and recipe, where its model appears with more than one.

    A recipe that had more labels than the others is always named.
    """
    objectives = table.groupby("model")["objective"].transform("nunique")
    recipes = table.groupby(["model", "objective"])["recipe"].transform("nunique")
    return (
        table["objective"].where((objectives > 1) & (table["objective"] != "supervised"), ""),
        table["recipe"].where((recipes > 1) | (table["recipe"] == SPARE), ""),
    )


def _around(before: str, texts: pd.Series, after: str = "") -> pd.Series:
    texts = texts.astype("str")
    return (before + texts + after).where(texts != "", "")
