"""An edge table's other columns and its repeated rows become features of the nodes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from benchmarks import transfers
from pgnn.datasets import EdgeUse, load
from pgnn.errors import InputError

RANDOM = np.random.RandomState(0)
NODES = pd.DataFrame({"id": [f"n{n}" for n in range(120)], "age": RANDOM.rand(120)})
NODES["state"] = np.where(NODES.index % 10 == 3, "fraud", "honest")
EDGES = pd.DataFrame(
    {
        "source": RANDOM.choice(NODES.id[:110], 900),
        "target": RANDOM.choice(NODES.id[5:115], 900),
        "amount": (RANDOM.lognormal(3, 2, 900) - 10).round(2),
        "sent": pd.Timestamp("2024-03-01") + pd.to_timedelta(RANDOM.randint(10**7, size=900), "s"),
        "type": RANDOM.choice(["card", "wire", ""], 900),
    }
)
EDGES.loc[::17, "amount"] = np.nan
IS_BAD = {end: EDGES[end].map(NODES.set_index("id").state) == "fraud" for end in EDGES.columns[:2]}
FLAGGED = (IS_BAD["source"] | IS_BAD["target"]) & (RANDOM.rand(900) < 0.4)


@pytest.fixture
def load_edges(load_text):
    def load_edges(edges=EDGES, nodes=NODES, **settings):
        tables = nodes.to_csv(index=False), edges.to_csv(index=False)
        return load_text(*tables, **{"label": "state", "directed": True} | settings)

    return load_edges


def summed_up(links):
    """By pandas, for the node in `source` of each link."""
    period = EDGES.sent.max() - EDGES.sent.min()
    links = links.assign(age=1000 * ((links.sent.max() - links.sent) / period))
    by = links.groupby("source")
    amounts = by.amount.sum(), by.amount.mean(), by.amount.std(ddof=0), by.amount.min()
    times = by.age.max() - by.age.min(), by.age.std(ddof=0), by.age.max(), by.age.min()
    types = pd.crosstab(links.source, links.type)[["card", "wire"]]
    return [by.size(), *amounts, by.amount.max(), *times, types]


@pytest.mark.parametrize("directed", [True, False])
def test_the_features_equal_those_of_pandas(load_edges, dense, directed):
    links = EDGES[EDGES.source != EDGES.target]
    turned = links.rename(columns={"source": "target", "target": "source"})
    if directed:
        mutual = links.merge(turned, on=["source", "target"])
        partnered, summed = [links, turned, mutual], [*summed_up(links), *summed_up(turned)]
    else:
        partnered = [pd.concat([links, turned], ignore_index=True)]
        summed = summed_up(partnered[0])
    partners = [each.groupby("source").target.nunique() for each in partnered]
    plain = pd.concat([*partners, *summed], axis=1).reindex(NODES.id).fillna(0).to_numpy(float)

    features = dense(load_edges(directed=directed, edge_features=True))
    expected = np.sign(plain) * np.log1p(np.abs(plain))
    np.testing.assert_allclose(features[:, 1:], expected, rtol=1e-5, atol=1e-6)


def test_they_are_on_by_default_only_with_directions(load_edges):
    assert load_edges(directed=False).features.shape == (120, 1)
    assert load_edges(edge_features=False).features.shape == (120, 1)
    assert load_edges().features.shape == (120, 28)


@pytest.mark.parametrize(
    "times",
    [
        {"sent": EDGES.sent.dt.strftime("%d/%m/%Y %H:%M:%S")},
        {"sent": EDGES.sent.dt.as_unit("ms").astype(int)},
        {"step": (EDGES.sent - EDGES.sent.min()) / pd.Timedelta(hours=1)},
    ],
    ids=["day first", "since 1970", "named"],
)
def test_times_give_the_same_features_however_they_are_written(load_edges, dense, times):
    written = EDGES.rename(columns={"sent": next(iter(times))}).assign(**times)
    np.testing.assert_allclose(dense(load_edges(written)), dense(load_edges()), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("isFraud", RANDOM.rand(900), "named after the label"),
        ("source_state", RANDOM.randint(3, size=900), "named after the label"),
        ("flag", FLAGGED.astype(int), "give a class away"),
        ("review", np.where(IS_BAD["target"], "yes", "no"), "give a class away"),
        ("refund", EDGES.amount.where(FLAGGED), "give a class away"),
        ("case_id", RANDOM.randint(50, size=900), "as ids"),
        ("reference", RANDOM.permutation(900), "as ids"),
        ("memo", [f"note {n}" for n in range(900)], "too many values"),
    ],
)
def test_ids_and_copies_of_the_label_are_left_out_by_name(load_edges, name, values, reason):
    edges = EDGES.assign(**{name: values})
    dataset = load_edges(edges)
    assert dataset.fingerprint == load_edges().fingerprint
    assert any(reason in note and repr(name) in note for note in dataset.notes)
    assert load_edges(edges, categorical=name).features.shape[1] > 28


def test_a_column_that_only_hints_at_the_labels_is_used(load_edges):
    few = EDGES.source.isin(["n3", "n13"])
    honest = ~IS_BAD["source"] & ~IS_BAD["target"] & (EDGES.index % 2 == 0)
    likelier = FLAGGED | (EDGES.index % 9 == 0)
    edges = EDGES.assign(crypto=few, payroll=honest, abroad=likelier)
    assert load_edges(edges).features.shape[1] == 28 + 3 * 4


def test_a_later_graph_gets_the_columns_of_the_saved_model(load_edges, dense):
    trained = load_edges(scale="auto")
    later = EDGES.assign(
        sent=EDGES.sent + pd.Timedelta(days=400), type=EDGES.type.replace("", "cheque"), fee=1
    )
    unlabelled, encoding = NODES.drop(columns="state"), trained.encoding
    again = load_edges(later.iloc[::-1, ::-1], unlabelled, encoding=encoding)
    np.testing.assert_allclose(dense(again), dense(trained), atol=1e-5)
    with pytest.raises(InputError, match=r"edges\.csv has no column 'amount'"):
        load_edges(EDGES.drop(columns="amount"), encoding=encoding)


def test_pygs_edge_attr_is_summed_up_as_a_table_is(load_edges, dense):
    ends = EDGES[["source", "target"]].map(lambda name: int(name[1:])).to_numpy().T
    data = Data(
        x=torch.tensor(NODES[["age"]].to_numpy()),
        edge_index=torch.tensor(ends),
        edge_attr=torch.tensor(np.stack([EDGES.amount, FLAGGED], axis=1)),
        y=torch.tensor(NODES.state.eq("honest").to_numpy()),
    )
    dataset = load(data, "none", use=EdgeUse(directed=True))
    np.testing.assert_array_equal(dense(dataset), dense(load_edges(ignore=["sent", "type"])))
    assert any("give a class away" in note and "edge_attr[1]" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("classes", "note"),
    [
        ("a" * 93 + "b" * 7, "'b' is 7% of the labels. .*=average_precision"),
        ("a" * 60 + "b" * 4 + "c" * 36, "'b' is 4% of the labels. .*=balanced_acc or macro_f1"),
        ("a" * 80 + "b" * 20, None),
    ],
)
def test_a_rare_class_is_named_with_a_metric_that_suits(load_text, classes, note):
    nodes = "id,label\n" + "".join(f"n{n},{name}\n" for n, name in enumerate(classes))
    notes = pd.Series(load_text(nodes).notes)
    assert notes.str.match(f"Rare: {note or ''}").any() == bool(note)


def test_a_generated_bank_is_trained_on_and_predicted_for(pgnn):
    transfers.write(Path(), accounts=400)
    files = "dataset=files", "dataset.nodes=accounts.csv", "dataset.edges=transfers.csv"
    shown = pgnn("inspect", *files, "dataset.directed=true").stdout
    assert "smallest and largest: 'amount'" in shown and "Check" not in shown
    pgnn("run", "model=gcn", *files, "dataset.directed=true", "trainer.max_epochs=2", "logger=none")
    transfers.write(Path(), accounts=500, seed=1)
    assert "Wrote 500 nodes" in pgnn("predict", "outputs", "--out", "p.csv").stdout


@pytest.mark.parametrize("fraud", [*transfers.KINDS, "mixed"])
def test_a_generated_bank_follows_its_seed_and_has_a_twentieth_of_fraud(fraud):
    (accounts, first), (_, again), (_, other) = (
        transfers.generate(400, fraud, seed) for seed in (0, 0, 1)
    )
    assert first.equals(again) and not first.equals(other)
    assert 0.05 <= accounts.label.eq("fraud").mean() < 0.07
    assert first.duplicated(["source", "target"]).any() and first.amount.min() > 0
