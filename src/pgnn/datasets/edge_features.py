"""Features of the nodes that sum up their links: how many, with whom, how large and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from pgnn.datasets.checks import require_room
from pgnn.datasets.dataset import Encoding, Matrix
from pgnn.datasets.edges import Edges
from pgnn.datasets.mapped import Mapped
from pgnn.datasets.scaling import SPARSE_SHARE, compact
from pgnn.datasets.wording import listing, quote

Values = NDArray[np.float64]
SUMMARIES = {
    "amounts": "sum, mean, spread, smallest and largest",
    "times": "span, spread, and time since the first and the last",
    "categories": "a count of each",
}


@dataclass(frozen=True)
class EdgeColumn:
    """One value for each link, or NaN. A category is its position in `recipe["categories"]`.

    Attributes:
        recipe: Its `name`, its `kind` among `SUMMARIES`, and what is needed to read it again.
    """

    recipe: Encoding
    values: Values

    def __str__(self) -> str:
        categories = self.recipe.get("categories")
        return quote(self.recipe["name"]) + (f" ({len(categories):,})" if categories else "")


def with_edge_features(
    features: Matrix | Mapped,
    links: NDArray[np.int64],
    edges: Edges,
    columns: Sequence[EdgeColumn],
    notes: list[str],
) -> Matrix | Mapped:
    """Append the summaries, on a signed log scale, since counts and amounts have heavy tails.

    Args:
        links: Sources and targets, `[2, links]`, repeats included. Each became one of `edges`.
    """
    num_nodes, sides = features.shape[0], 1 if edges.forward is None else 2
    most = sum(len(column.recipe.get("categories", range(5))) for column in columns)
    require_room("the edge features", values=num_nodes * sides * (3 + most))
    summaries: list[NDArray[Any]] = [*_partners(edges, num_nodes)]
    for nodes in links.reshape(sides, -1):
        summaries.append(np.bincount(nodes, minlength=num_nodes))
        for column in columns:
            summaries += _summarise(column, nodes, num_nodes)
    block = np.array(summaries, np.float64)
    block = np.copysign(np.log1p(np.abs(block)), block, out=block).T

    counted = "edges and partners" if sides == 1 else "edges and partners, in, out and both ways"
    notes.append(f"Edge features: {len(summaries):,}, on a log scale, with counts of {counted}")
    for kind, summary in SUMMARIES.items():
        if names := [str(column) for column in columns if column.recipe["kind"] == kind]:
            notes.append(f"Edge {kind}, as {summary}: {listing(names)}")
    if isinstance(features, Mapped):
        return features.beside(block)
    if not isinstance(features, csr_array):
        return np.hstack([features, block])
    if block.shape[1] > SPARSE_SHARE * features.shape[1]:
        return compact(np.hstack([features.toarray(), block]))
    return compact(hstack([features, csr_array(block)], format="csr"))


def _partners(edges: Edges, num_nodes: int) -> Iterator[NDArray[np.int64]]:
    """Distinct neighbours: all of them, or those sent to, those heard from, and those both."""
    neighbours = np.bincount(edges.index[0], minlength=num_nodes)
    if edges.forward is None:
        yield neighbours
        return
    sent, heard = (np.bincount(ends[edges.forward], minlength=num_nodes) for ends in edges.index)
    yield from (sent, heard, sent + heard - neighbours)


def _summarise(column: EdgeColumn, nodes: NDArray[np.int64], num_nodes: int) -> list[Values]:
    # Without directions, `nodes` holds both ends of each link.
    values = np.resize(column.values, len(nodes))
    if (missing := np.isnan(values)).any():
        nodes, values = nodes[~missing], values[~missing]
    if column.recipe["kind"] == "categories":
        size = len(column.recipe["categories"]) * num_nodes
        counts = np.bincount(values.astype(np.int64) * num_nodes + nodes, minlength=size)
        return list(counts.reshape(-1, num_nodes))
    if column.recipe["kind"] == "times":
        # Counted back from the latest, times mean the same in a later version of the graph.
        ages = (values.max(initial=-np.inf) - values) / column.recipe["unit"]
        of = _ByNode(ages, nodes, num_nodes)
        return [of.largest - of.smallest, of.spread, of.largest, of.smallest]
    of = _ByNode(values, nodes, num_nodes)
    return [of.sum, of.mean, of.spread, of.smallest, of.largest]


class _ByNode:
    """Statistics of each node's values. All are 0 for a node that has none."""

    def __init__(self, values: Values, nodes: NDArray[np.int64], num_nodes: int) -> None:
        self.values, self.nodes = values, nodes
        self.count = np.bincount(nodes, minlength=num_nodes)
        self.sum = np.bincount(nodes, values, num_nodes).astype(np.float64)
        self.mean = self.sum / np.maximum(self.count, 1)
        squares = np.bincount(nodes, (values - self.mean[nodes]) ** 2, num_nodes)
        self.spread = np.sqrt(squares / np.maximum(self.count, 1))

    @cached_property
    def smallest(self) -> Values:
        return self._extreme(np.minimum)

    @cached_property
    def largest(self) -> Values:
        return self._extreme(np.maximum)

    def _extreme(self, choose: np.ufunc) -> Values:
        extremes = self.mean.copy()
        choose.at(extremes, self.nodes, self.values)
        return extremes
