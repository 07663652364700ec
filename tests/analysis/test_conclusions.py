"""The sentences that open a report, and those that end a comparison on one's own graph."""

import pytest
from scipy import stats

from pgnn.analysis import advice
from pgnn.analysis.aggregate import aggregate
from pgnn.analysis.conclusions import conclusions
from pgnn.analysis.frame import run_frame
from pgnn.records.store import scan
from tests.records.sample_runs import finish, plan, record, sweep


def concluded(folder):
    runs = run_frame(scan(folder))
    return conclusions(aggregate(runs), runs)


def scored(folder, model, validation, tests, dataset="cora", **rest):
    for seed, test in enumerate(tests):
        metrics = {"val_acc": validation / 100, "test_acc": test / 100}
        finish(folder, record(model, dataset, seed, metrics=metrics, **rest))


def test_a_lead_is_told_from_noise_only_if_the_corrected_test_says_so(tmp_path):
    best, near = [85.0, 85.2, 85.4], [84.4, 84.6, 84.8]
    for dataset in ("cora", "pubmed"):
        sweep(tmp_path, "gcnii", best, dataset)
        sweep(tmp_path, "gat", near, dataset)
    sweep(tmp_path, "gcn", [60, 85, 86], "pubmed")
    sweep(tmp_path, "mlp", [50, 85, 86], "pubmed")
    p, found = stats.ttest_ind(best, near, equal_var=False).pvalue, concluded(tmp_path)
    lead = "GCNII comes first, with a test accuracy of 85.2 ± 0.2%, 0.6 points ahead of GAT. That"
    assert found["Cora"] == f"{lead} is more than the noise between seeds (p = {p:.3f})."
    assert found["PubMed"] == (
        f"{lead} cannot be told from the noise between seeds (p = {3 * p:.3f}). "
        "No test separates it from GCN and MLP."
    )


def test_single_runs_and_unfinished_ones_are_owned_up_to(tmp_path):
    sweep(tmp_path, "gcn", [81])
    sweep(tmp_path, "mlp", [55])
    plan(tmp_path, record("gat"))
    sweep(tmp_path, "gcn", [70], "texas")
    found = concluded(tmp_path)
    assert "26.0 points ahead of MLP. That cannot be tested" in found["Cora"]
    assert found["Cora"].endswith("left out: 1 of 3.")
    assert found["Texas"] == "Only GCN has a score: a test accuracy of 70.0%."


def test_a_lead_that_comes_from_easier_splits_is_exposed(tmp_path):
    for model, scores in {"lucky": [60, 61, 95], "gcn": [65, 66.1]}.items():
        for split, score in enumerate(scores):
            sweep(tmp_path, model, [score], split_index=split)
    assert (
        "both have, it is 5.0 points behind. That is more than the noise between splits"
        in (concluded(tmp_path)["Cora"])
    )


def test_a_winner_with_more_labels_or_a_worse_validation_score_is_qualified(tmp_path):
    scored(tmp_path, "pgnn", 80, [84, 84.1], recipe="tuned+spare")
    scored(tmp_path, "gcnii", 79, [80, 80.1])
    scored(tmp_path, "gcn", 81, [70, 70.1])
    found = concluded(tmp_path)["Cora"]
    assert found.startswith("PGNN (tuned+spare) comes first") and "every other row" in found
    assert "Without such rows, GCNII comes first" in found and "would choose GCN." in found


def test_advice_is_chosen_on_validation_and_quotes_the_test_score(tmp_path):
    scored(tmp_path, "mlp", 60, [60.0, 60.2, 60.4])
    scored(tmp_path, "pgnn", 75, [90.0, 90.2, 90.4])
    assert advice(scan(tmp_path)) == ""
    scored(tmp_path, "boosted_trees", 99, [99], "elsewhere")
    assert advice(scan(tmp_path)) == ""
    scored(tmp_path, "boosted_trees", 80, [70.0, 70.2, 70.4])
    assert advice(scan(tmp_path)) == (
        "Cora: Use Boosted trees (model=boosted_trees): it is best on validation, and has a test "
        "accuracy of 70.2 ± 0.2%. The graph helped: on the test nodes, Boosted trees is 10.0 "
        "points above MLP, which is more than the noise between seeds (p < 0.001)."
    )


@pytest.mark.parametrize(
    ("model", "validation", "tests", "start", "verdict"),
    [
        ("mlp", 80, [80, 80.1], "Use MLP", "did not help: on the test nodes, GCN* is 10.0 points"),
        ("mlp", 70, [60, 75], "Use MLP", "It is not clear that the graph helped"),
        ("mlp", 60, [50], "Use GCN* (model=gcn_star)", "above MLP, which cannot be tested"),
        ("majority", 70, [69], "Use none", "run model=mlp too"),
    ],
)
def test_advice_claims_no_more_than_was_found(tmp_path, model, validation, tests, start, verdict):
    scored(tmp_path, "gcn_star", 70, [69.9, 70.1])
    scored(tmp_path, "boosted_trees", 65, [65])
    scored(tmp_path, model, validation, tests)
    assert (text := advice(scan(tmp_path))).startswith(start) and verdict in text
