"""The edge list: which of its columns is which, and its weights."""

from dataclasses import dataclass

import numpy as np

from pgnn.datasets.checks import require_room
from pgnn.datasets.edges import Edges
from pgnn.datasets.user.nodes import Nodes
from pgnn.datasets.user.numbers import is_numeric, parse_numbers
from pgnn.datasets.user.table import Column, Table
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

SOURCE_NAMES = ("source", "sourceid", "src", "from", "citing", "node1")
TARGET_NAMES = ("target", "targetid", "dst", "to", "cited", "node2")
WEIGHT_NAMES = ("weight", "weights", "edgeweight", "w")
EDGE_NAMES = SOURCE_NAMES + TARGET_NAMES + WEIGHT_NAMES


@dataclass(frozen=True)
class Links:
    """The columns of an edge list, by their roles."""

    source: Column
    target: Column
    weight: Column | None
    unused: list[Column]

    def to_edges(self, nodes: Nodes, notes: list[str]) -> Edges:
        require_room(self.source.path, edges=len(self.source.cells))
        ends = nodes.look_up([self.source, self.target], notes)
        known = (ends >= 0).all(axis=0)
        weights = None
        if self.weight is not None:
            fix = "Correct it, or leave the weights out with dataset.ignore."
            weights = parse_numbers(self.weight, fix)
            self.weight.refuse(np.isnan(weights), f"should be a weight. {fix}")
            self.weight.refuse(weights < 0, f"is negative, which a weight cannot be. {fix}")
            weights = weights[known]
        edges = Edges.undirected(ends[0, known], ends[1, known], len(nodes), weights)

        line = f"Edges: columns {quote(self.source.name)} and {quote(self.target.name)}"
        if self.weight is not None:
            line += f", weighted by {quote(self.weight.name)}"
        notes.append(f"{line}; {edges.changes}" if edges.changes else line)
        if self.unused:
            names = listing([quote(column.name) for column in self.unused])
            notes.append(f"Edge columns not used: {names} (dataset.weight names the weights)")
        return edges


def find_links(table: Table, weight_name: str | None) -> Links:
    """The ends are the columns with usual names, or else the first two."""
    weight = table.find(WEIGHT_NAMES) if weight_name is None else table.named(weight_name, "weight")
    others = [column for column in table.columns if column is not weight]
    source, target = table.find(SOURCE_NAMES), table.find(TARGET_NAMES)
    if source is None or target is None:
        # A column with no name holds row numbers.
        named = [column for column in others if column.key]
        if len(named) < 2:
            raise InputError(
                f"{table.path} needs two columns of node ids, separated by a comma, a semicolon, "
                "a tab or spaces."
            )
        source, target = named[:2]
    unused = [column for column in others if column not in (source, target)]
    if weight is None and not table.headed and len(unused) == 1 and is_numeric(unused[0]):
        weight = unused.pop()
    return Links(source, target, weight, unused)
