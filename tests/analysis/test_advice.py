"""The sentences that end `experiment=compare`, on made-up answers to a known set of test nodes."""

import numpy as np
import pytest
from scipy import stats

from pgnn.analysis import advice
from pgnn.records.diagnostics import Diagnostics
from pgnn.records.record import MetricDefinition
from pgnn.records.store import scan
from tests.records.sample_runs import finish, record


def answered(folder, model, validation, losses, guess=0.5, metric="acc", **rest):
    """A run whose score is the mean of a figure for each test node, such as 1 for a hit."""
    groups = np.arange(len(losses)) % 20
    metrics = {f"val_{metric}": validation, f"test_{metric}": float(np.mean(losses))}
    made = record(model, metric=metric, metrics=metrics, test_nodes=len(losses), **rest)
    nothing = np.zeros(0)
    Diagnostics(
        jackknife=np.array([np.mean(losses[groups != k]) for k in np.unique(groups)]),
        shuffled=guess + np.tile([-0.5, 0.5], 10) / np.sqrt(len(losses)),
        **dict.fromkeys(["energy", "classes", "labels", "predicted", "embeddings"], nothing),
    ).save(finish(folder, made))


def hits(share, nodes, seed):
    return np.random.default_rng(seed).permutation(np.arange(nodes) < round(share * nodes)) * 1.0


def compared(folder, nodes, trees, mlp=0.5, majority=0.5, validation=(0.5, 0.6, 0.7)):
    models = {"majority": majority, "mlp": mlp, "boosted_trees": trees}
    for seed, (model, share) in enumerate(models.items()):
        answered(folder, model, validation[seed], hits(share, nodes, seed))
    answered(folder, "pgnn", 0.1, hits(0.99, nodes, 9))
    return advice(scan(folder))


def test_advice_is_chosen_on_validation_and_quotes_the_test_score(tmp_path):
    assert compared(tmp_path, 1000, trees=0.7, mlp=0.6).startswith(
        "Use Boosted trees (model=boosted_trees): it is best on validation, and has a test "
        "accuracy of 70.0%. The graph helped: Boosted trees is 10.0 points better than MLP, which "
        "is more than the noise of seeds and test nodes (p < 0.001)."
    )


def test_a_setting_that_every_row_has_is_said_once(tmp_path):
    short = {"edits": ["trainer.max_epochs"], "overrides": ["trainer.max_epochs=5"]}
    for seed, (model, share) in enumerate({"mlp": 0.6, "gcn": 0.8, "boosted_trees": 0.7}.items()):
        answered(tmp_path, model, share, hits(share, 1000, seed), **short)
    text = advice(scan(tmp_path))
    assert text.startswith("Use GCN (model=gcn trainer.max_epochs=")
    assert text.count("max_epochs") == 1


def test_the_same_lead_on_few_test_nodes_is_not_told_from_guessing(tmp_path):
    text = compared(tmp_path, 20, trees=0.7, mlp=0.6)
    assert text.startswith("Use none of these models: none can be told from guessing.")
    assert "Guessing has 50.0%, and 20 test nodes allow a margin of error of" in text


def test_with_a_node_in_each_group_the_test_is_the_paired_t_test(tmp_path):
    p = stats.ttest_rel(hits(0.95, 20, 2), hits(0.7, 20, 1)).pvalue
    assert f"(p = {p:.3f})" in compared(tmp_path, 20, trees=0.95, mlp=0.7)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"trees": 0.8, "majority": 0.8}, "Guessing has 80.0%"),
        ({"trees": 0.5, "majority": 0.3}, "Guessing has 50.0%"),
        ({"trees": 0.9, "validation": (0.7, 0.7, 0.7)}, "none beats guessing the same"),
        ({"trees": 0.7, "mlp": 0.8, "validation": (0.5, 0.8, 0.7)}, "The graph did not help"),
        ({"trees": 0.71, "mlp": 0.7}, "It is not clear that the graph helped"),
    ],
)
def test_advice_claims_no_more_than_was_found(tmp_path, given, said):
    assert said in compared(tmp_path, 1000, **given)


def test_the_least_error_wins(tmp_path):
    error = {"metric": "mae", "definitions": {"mae": MetricDefinition("mae", False, "target")}}
    errors = {"majority": 900, "mlp": 500, "boosted_trees": 400, "pgnn": 250}
    for seed, (model, size) in enumerate(errors.items()):
        answered(tmp_path, model, size, 2 * size * hits(0.5, 1000, seed), guess=1000, **error)
    text = advice(scan(tmp_path))
    assert text.startswith(
        "Use PGNN (model=pgnn): it is best on validation, and has a test MAE of 250."
    )
    assert "The graph helped: PGNN is 250 better than MLP" in text


def test_runs_that_lack_the_error_of_their_nodes_earn_no_recommendation(tmp_path):
    finish(tmp_path, record("mlp"))
    finish(tmp_path, record("pgnn"))
    assert advice(scan(tmp_path)) == ""
    finish(tmp_path, record("boosted_trees"))
    assert "Use" not in (text := advice(scan(tmp_path))) and "force=true" in text
