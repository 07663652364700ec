"""Features in a .npy file stay on disk, and give what the same values give in memory."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pgnn.datasets import Files, load, mapped
from pgnn.errors import InputError
from pgnn.training.features import FeatureSettings

RANDOM = np.random.default_rng(0)
EDGES, LABELS = RANDOM.integers(60, size=(200, 2)), np.arange(60) % 3
MEASURES = RANDOM.normal(size=(60, 5)) * [1, 1e4, 0, 1, 1] + [0, 0, 7, 1e3, 0]
WORDS = RANDOM.random((60, 40)) < 0.1


@pytest.fixture(autouse=True)
def files(monkeypatch):
    monkeypatch.setattr(mapped, "BLOCK", 128)
    np.save("x.npy", MEASURES)
    np.savez("graph.npz", edges=EDGES, node_labels=LABELS)
    nodes = pd.DataFrame({"id": [f"n{59 - k}" for k in range(60)], "label": LABELS})
    nodes.to_csv("labels.csv", index=False)
    nodes.assign(colour=[*"ab"] * 30).to_csv("nodes.csv", index=False)
    ends = nodes.id.to_numpy()[EDGES]
    pd.DataFrame(ends, columns=["source", "target"]).to_csv("edges.csv", index=False)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "x", [MEASURES, np.asfortranarray(MEASURES, ">f4"), np.float16(WORDS), WORDS], ids=range(4)
)
def test_they_are_scaled_as_in_memory(dense, x, directed):
    np.save("x.npy", x)
    np.savez("whole.npz", edges=EDGES, node_labels=LABELS, node_features=x)
    here = load(Files(nodes="whole.npz", directed=directed))
    there = load(Files(nodes="graph.npz", features="x.npy", directed=directed))
    rows = RANDOM.permutation(60)[:20]
    for settings in FeatureSettings(), FeatureSettings(row_length=2.0):
        found = settings.scale(there).features[rows]
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, dense(settings.scale(here))[rows], atol=1e-6)


def test_they_stand_beside_a_node_tables_columns_in_its_order():
    graph = load(Files(nodes="nodes.csv", edges="edges.csv", features="x.npy"), "none")
    expected = np.hstack([MEASURES, np.tile(np.eye(2), (30, 1))])
    np.testing.assert_allclose(graph.features[:], expected, rtol=1e-6)
    assert graph.node_ids[0] == "n59"


def test_the_fingerprint_covers_the_last_value():
    def fingerprint(x):
        np.save("x.npy", x)
        return load(Files(nodes="graph.npz", features="x.npy"), "none").fingerprint

    changed = MEASURES.copy()
    changed[-1, -1] += 1
    assert fingerprint(MEASURES) == fingerprint(np.float32(MEASURES)) != fingerprint(changed)


def test_loading_holds_a_small_share_of_them(monkeypatch):
    monkeypatch.setattr(mapped, "BLOCK", 10_000)
    np.save("x.npy", x := RANDOM.random((5000, 500), np.float32))
    np.savez("graph.npz", edges=EDGES, node_labels=np.arange(5000) % 3)
    tracemalloc.start()
    assert load(Files(nodes="graph.npz", features="x.npy")).fingerprint
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 10


@pytest.mark.parametrize("loader", ["full", "partitions"])
def test_a_run_trains_and_predicts_on_them(pgnn, loader):
    np.save("x.npy", np.eye(3)[LABELS] + RANDOM.normal(0, 0.1, (60, 3)))
    given = "dataset.nodes=graph.npz", "dataset.features=x.npy", f"loader={loader}"
    pgnn("run", "model=mlp", "dataset=files", *given, "trainer.max_epochs=20", "logger=none")
    pgnn("predict", "outputs", "--out", "out.csv")
    assert (pd.read_csv("out.csv").label == LABELS).all()
    done = pgnn("predict", "outputs", "--out", "out.csv", "dataset.features=null", status=2)
    assert "trained on a .npy file" in done.stderr


@pytest.mark.parametrize(
    ("x", "settings", "message"),
    [
        (MEASURES[:59], {"nodes": "graph.npz"}, "each of 60 nodes"),
        (MEASURES[:59], {"nodes": "nodes.csv", "edges": "edges.csv"}, "has 60 nodes"),
        (MEASURES, {"labels": "labels.csv", "edges": "edges.csv"}, "nodes is not given"),
        (MEASURES, {"nodes": "graph.mat"}, "dataset.features cannot be used"),
        (MEASURES[0], {"nodes": "graph.npz"}, "one row a node"),
        (MEASURES.astype(str), {"nodes": "graph.npz"}, "must be numbers"),
        (MEASURES.astype(object), {"nodes": "graph.npz"}, "Cannot read x.npy"),
        (
            np.r_[MEASURES[:59], [[0, 0, np.nan, 0, 0]]],
            {"nodes": "graph.npz"},
            "2 of node 59 is nan",
        ),
    ],
)
def test_what_does_not_fit_is_refused(x, settings, message):
    np.save("x.npy", x)
    with pytest.raises(InputError, match=message):
        load(Files(features="x.npy", **settings))


def test_a_file_that_is_cut_short_is_named(tmp_path):
    (tmp_path / "x.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-8])
    with pytest.raises(InputError, match=r"Cannot read x\.npy"):
        load(Files(nodes="graph.npz", features="x.npy"))
