from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hydra.utils import instantiate
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from pgnn.datasets import FullSplit, GeomGCNSplit, PublicSplit, RandomSplit, Synthetic, load
from pgnn.errors import InputError

GRAPH = load(Synthetic(num_nodes=2000, num_features=8, num_classes=4))
BARE = replace(GRAPH, splits=())


def sizes(nodes, dataset=GRAPH):
    return np.bincount(dataset.labels[nodes]).tolist()


@pytest.mark.parametrize("kind", ["public", "random", "full"])
def test_configs_give_their_kind_of_split(kind):
    config = OmegaConf.load(Path(__file__).parents[2] / "conf/split" / f"{kind}.yaml")
    assert instantiate(config).choose(GRAPH).kind == kind


def test_random_takes_so_many_a_class_or_fractions():
    counted, shared = RandomSplit().choose(GRAPH), RandomSplit(0, 0.1, 0.3).choose(GRAPH)
    assert (sizes(counted.train), sizes(counted.val)) == ([20] * 4, [30] * 4)
    assert (sizes(shared.train), sizes(shared.val)) == ([50] * 4, [150] * 4)


def test_random_depends_on_its_own_seed_alone():
    first = RandomSplit(seed=0).choose(GRAPH)
    np.random.seed(5)
    np.testing.assert_array_equal(RandomSplit(seed=0).choose(GRAPH).train, first.train)
    assert set(RandomSplit(seed=1).choose(GRAPH).train) != set(first.train)


@given(
    st.lists(st.integers(3, 30), min_size=2, max_size=4), st.floats(0.01, 0.9), st.integers(0, 9)
)
def test_every_class_is_in_every_part_and_no_unlabelled_node_is(counts, train, unlabelled):
    labels = np.repeat(np.arange(-1, len(counts)), [unlabelled, *counts])
    dataset = replace(GRAPH, labels=labels)
    split = RandomSplit(0, train, 0.09).choose(dataset)
    parts = (split.train, split.val, split.test)
    assert sorted(np.concatenate(parts)) == np.flatnonzero(labels >= 0).tolist()
    for part in parts:
        assert set(labels[part]) == set(range(len(counts)))
        assert (np.diff(part) > 0).all()


def test_public_falls_back_to_a_stratified_split_seeded_by_its_index():
    split = PublicSplit(3).choose(BARE)
    assert (split.kind, split.index) == ("random", 3)
    assert [sizes(part)[0] for part in (split.train, split.val, split.test)] == [300, 100, 100]
    assert set(split.train) != set(PublicSplit(0).choose(BARE).train)


def test_full_trains_on_every_other_labelled_node():
    [public] = GRAPH.splits
    held_out = {*public.val, *public.test}
    labels = GRAPH.labels.copy()
    labels[unlabelled := min(set(range(2000)) - held_out - set(public.train))] = -1
    split = FullSplit().choose(replace(GRAPH, labels=labels))
    assert set(split.train) == set(range(2000)) - held_out - {unlabelled}
    np.testing.assert_array_equal(split.test, public.test)


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda: PublicSplit(1).choose(GRAPH), "comes with one split"),
        (lambda: PublicSplit(-1), "^index is -1"),
        (lambda: GeomGCNSplit(10), "^index is 10, but must be less than or equal to 9"),
        (lambda: GeomGCNSplit().choose(GRAPH), "cora, citeseer and pubmed only"),
        (lambda: FullSplit().choose(BARE), "has none"),
        (
            lambda: RandomSplit(train=1.5),
            "^train is 1.5, but must be a whole number .* fraction",
        ),
        (lambda: RandomSplit(val=True), "^val is True"),
        (lambda: RandomSplit(train=0.8, val=0.2), "leave no test nodes"),
        (lambda: RandomSplit(train=480).choose(GRAPH), "500 of the 511 labelled nodes needed"),
    ],
)
def test_impossible_splits_are_explained(choose, message):
    with pytest.raises(InputError, match=message):
        choose()
