import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf
from scipy.sparse import csr_array

from pgnn.datasets import (
    DataUnavailable,
    Files,
    GeomGCNSplit,
    Heterophilous,
    Planetoid,
    Synthetic,
    load,
)
from pgnn.errors import InputError

CONF = Path(__file__).parents[2] / "conf"


def load_config(name, data_dir):
    config = OmegaConf.create({"data_dir": data_dir})
    config.dataset = OmegaConf.load(CONF / "dataset" / f"{name}.yaml")
    settings = OmegaConf.to_container(config.dataset, resolve=True)
    reserved = {key: settings.pop(key, None) for key in ("name", "metric", "scale")}
    return load(instantiate(settings), reserved["scale"])


@pytest.mark.real_data
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("graph", "unlabelled"), [("Cora", 0), ("CiteSeer", 15), ("PubMed", 0)])
def test_planetoid_equals_pyg(graph, unlabelled, data_dir):
    from torch_geometric.io import read_planetoid_data
    from torch_geometric.transforms import NormalizeFeatures

    theirs = NormalizeFeatures()(read_planetoid_data(f"{data_dir}/{graph}/raw", graph))
    ours = load_config(graph.lower(), data_dir)

    np.testing.assert_allclose(ours.features.toarray(), theirs.x, rtol=1e-6)
    np.testing.assert_array_equal(ours.edges, theirs.edge_index)
    labelled = ours.labels >= 0
    assert np.count_nonzero(~labelled) == unlabelled
    np.testing.assert_array_equal(ours.labels[labelled], theirs.y.numpy()[labelled])
    for part in ("train", "val", "test"):
        expected = np.flatnonzero(theirs[f"{part}_mask"])
        np.testing.assert_array_equal(getattr(ours.splits[0], part), expected)
    assert not ours.notes


@pytest.mark.real_data
def test_geom_gcn_splits_differ_and_leave_out_unlabelled_nodes(data_dir):
    dataset = pickle.loads(pickle.dumps(load(Planetoid("CiteSeer", data_dir))))
    splits = [GeomGCNSplit(index).choose(dataset) for index in range(10)]
    assert len({split.train.tobytes() for split in splits}) == 10
    for index, split in enumerate(splits):
        nodes = np.concatenate([split.train, split.val, split.test])
        assert (split.kind, split.index) == ("geom-gcn", index)
        assert len(set(nodes)) == len(nodes)
        assert dataset.labels[nodes].min() == 0


@pytest.mark.real_data
def test_geom_gcn_files_are_needed_only_for_that_split(data_dir, tmp_path):
    shutil.copytree(f"{data_dir}/Cora/raw", tmp_path / "Cora/raw")
    dataset = load(Planetoid("Cora", tmp_path))
    assert dataset.fingerprint == load(Planetoid("Cora", data_dir)).fingerprint
    with pytest.raises(DataUnavailable, match=r"cora_split_0\.6_0\.2_3\.npz"):
        GeomGCNSplit(3).choose(dataset)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "shape", "edges", "classes", "splits", "train", "val", "test"),
    [
        ("minesweeper", (10000, 7), 78804, 2, 10, {5000}, {2500}, {2500}),
        ("tolokers", (11758, 10), 1038000, 2, 10, {5879}, {2939}, {2940}),
        ("squirrel_filtered", (2223, 2089), 93996, 5, 10, {1047, 1085}, {691, 739}, {416, 483}),
        ("chameleon_filtered", (890, 2325), 17708, 5, 10, {409, 440}, {268, 310}, {159, 194}),
        ("actor", (7600, 932), 53318, 5, 10, {3648}, {2432}, {1520}),
        ("texas", (183, 1703), 558, 5, 10, {87}, {59}, {37}),
        ("cornell", (183, 1703), 554, 5, 10, {87}, {59}, {37}),
        ("wisconsin", (251, 1703), 900, 5, 10, {120}, {80}, {51}),
        ("amazon_photo", (7650, 745), 238162, 8, 1, {4590}, {1530}, {1530}),
        ("amazon_computers", (13752, 767), 491722, 10, 1, {8251}, {2750}, {2751}),
        ("coauthor_cs", (18333, 6805), 163788, 15, 1, {10999}, {3666}, {3668}),
        ("coauthor_physics", (34493, 8415), 495924, 5, 1, {20695}, {6898}, {6900}),
    ],
)
def test_graphs_have_their_published_sizes(
    name, shape, edges, classes, splits, train, val, test, data_dir
):
    dataset = load_config(name, data_dir)
    assert dataset.features.shape == shape
    assert dataset.edges.shape == (2, edges)
    assert len(dataset.classes) == classes
    assert [split.index for split in dataset.splits] == list(range(splits))
    for part, extremes in {"train": train, "val": val, "test": test}.items():
        sizes = [len(getattr(split, part)) for split in dataset.splits]
        assert {min(sizes), max(sizes)} == extremes
    assert dataset.weights is None
    assert not dataset.notes


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "file"),
    [("amazon_photo", "amazon_electronics_photo.npz"), ("coauthor_cs", "ms_academic_cs.npz")],
)
def test_amazon_and_coauthor_equal_pyg(name, file, data_dir):
    from torch_geometric.io import read_npz
    from torch_geometric.utils import sort_edge_index

    theirs = read_npz(f"{data_dir}/{name}/raw/{file}", to_undirected=True)
    ours = load_config(name, data_dir)

    some = theirs.x[::20]
    expected = some / some.sum(dim=1, keepdim=True).clamp(min=1)
    np.testing.assert_allclose(csr_array(ours.features[::20]).toarray(), expected, rtol=1e-6)
    np.testing.assert_array_equal(ours.edges, sort_edge_index(theirs.edge_index, sort_by_row=False))
    np.testing.assert_array_equal(ours.labels, theirs.y)


def test_nothing_is_unpickled_before_its_hash_is_checked(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (raw := tmp_path / "Cora/raw").mkdir(parents=True)
    for suffix in ("x", "allx", "tx", "y", "ally", "ty", "graph", "test.index"):
        (raw / f"ind.cora.{suffix}").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(DataUnavailable, match=r"ind\.cora\.x is damaged"):
        load(Planetoid("Cora", tmp_path))
    assert not (tmp_path / "ran").exists()


def test_synthetic_is_of_coras_size_and_its_edges_help():
    dataset = load_config("synthetic", "unused")
    [split] = dataset.splits
    assert dataset.features.shape == (2708, 1433)
    assert (len(split.train), len(split.val), len(split.test)) == (140, 500, 1000)
    np.testing.assert_allclose(dataset.features.sum(axis=1), 1, rtol=1e-6)

    def nearest_centroid_accuracy(features):
        members = np.eye(7)[dataset.labels[split.train]]
        centroids = features[split.train].T @ members
        scores = features[split.test] @ (centroids / np.linalg.norm(centroids, axis=0))
        return np.mean(scores.argmax(axis=1) == dataset.labels[split.test])

    adjacency = csr_array((np.ones(dataset.edges.shape[1]), tuple(dataset.edges)))
    smoothed = adjacency @ (adjacency @ dataset.features)
    assert nearest_centroid_accuracy(smoothed) > nearest_centroid_accuracy(dataset.features) + 0.15


@pytest.mark.parametrize("source", [Synthetic(21, 0, 1), Synthetic(60, 100, 16, 3)])
def test_tiny_synthetic_graphs_have_a_usable_split(source):
    dataset = load(source, "rows")
    [split] = dataset.splits
    assert set(dataset.labels[split.train]) == set(range(source.num_classes))
    assert min(len(split.val), len(split.test)) > 0
    assert len({*split.train, *split.val, *split.test}) == source.num_nodes


def test_fingerprint_follows_everything_that_affects_a_result():
    dataset = load(Synthetic(50, num_features=16))
    [split] = dataset.splits
    variants = [
        dataset,
        load(Synthetic(50, num_features=16, seed=1)),
        replace(dataset, features=2 * dataset.features),
        replace(dataset, edges=dataset.edges[:, 1:]),
        replace(dataset, weights=np.full(dataset.edges.shape[1], 2, np.float32)),
        replace(dataset, labels=np.roll(dataset.labels, 1)),
        replace(dataset, classes=dataset.classes[::-1]),
        replace(dataset, splits=[replace(split, val=split.test, test=split.val)]),
    ]
    assert len({variant.fingerprint for variant in variants}) == len(variants)
    assert load(Synthetic(50, num_features=16)).fingerprint == dataset.fingerprint


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Synthetic(num_nodes=5), "^num_nodes is 5"),
        (lambda: Synthetic(num_edges=2.5), "^num_edges is 2.5"),
        (lambda: Synthetic(num_classes=1), "^num_classes is 1"),
        (lambda: Files(skip_unknown="yes"), "^skip_unknown is 'yes'"),
        (lambda: load(Synthetic(num_nodes=10**9)), "the limit is 100,000,000"),
        (lambda: load(Synthetic(), scale="unit"), "dataset.scale is 'unit'"),
        (lambda: Planetoid("Nell", "."), "^graph is 'Nell'.*'Cora', 'CiteSeer' or 'PubMed'"),
        (lambda: Heterophilous("squirrel", "."), "^graph is 'squirrel'.*'squirrel_filtered'"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_built_in_data_needs_no_heavy_import():
    script = (
        "import sys; from pgnn.datasets import Synthetic, load; load(Synthetic(50));"
        "print(sorted({'torch', 'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
