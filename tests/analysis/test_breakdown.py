"""What a run stores of its test nodes."""

import numpy as np
import pandas as pd

from pgnn.records.breakdown import Breakdown
from pgnn.records.store import scan
from pgnn.runs.data import load_dataset


def test_a_run_counts_what_its_saved_model_predicts(pgnn):
    quick = "dataset=synthetic", "dataset.num_nodes=400", "trainer.max_epochs=5", "logger=none"
    pgnn("run", "model=gcn", "transform=two_hop", *quick)
    (run,) = scan("outputs").finished
    pgnn("predict", run.folder.path, "--out", "predicted.csv")
    graph = load_dataset(run.record.config["dataset"])
    nodes = pd.DataFrame(
        {
            "true": graph.labels,
            "predicted": pd.read_csv("predicted.csv")["label"],
            "bucket": [int((graph.edges[0] == node).sum()).bit_length() for node in range(400)],
        }
    ).iloc[graph.splits[0].test]
    hits = (nodes["true"] == nodes["predicted"]).groupby(nodes["bucket"]).agg(["size", "sum"])
    hits = hits.reindex(range(hits.index.max() + 1), fill_value=0)

    stored = Breakdown.from_json(run.folder.breakdown.read_bytes())
    assert stored.confusion == pd.crosstab(nodes["true"], nodes["predicted"]).values.tolist()
    assert [stored.nodes_by_degree, stored.hits_by_degree] == hits.T.values.tolist()


def test_only_the_largest_classes_are_kept_apart():
    labels = np.r_[np.arange(1000), np.arange(950, 1000)]
    everything, no_edges = np.arange(len(labels)), np.zeros((2, 0), dtype=int)
    stored = Breakdown.of(labels, labels, everything, no_edges, list(map(str, range(1000))))
    assert stored.classes == [*map(str, range(950, 1000)), "(others)"]
    assert np.diag(stored.confusion).tolist() == [2] * 50 + [950]
