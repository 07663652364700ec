"""The edge list: which of its columns is which, and its weights."""

import numpy as np

from pgnn.datasets.checks import require_room
from pgnn.datasets.dataset import Encoding
from pgnn.datasets.edges import Edges, takes_weights
from pgnn.datasets.user.nodes import Nodes
from pgnn.datasets.user.numbers import is_numeric, parse_numbers
from pgnn.datasets.user.table import Table
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

SOURCE_NAMES = ("source", "sourceid", "src", "from", "citing", "node1")
TARGET_NAMES = ("target", "targetid", "dst", "to", "cited", "node2")
WEIGHT_NAMES = ("weight", "weights", "edgeweight", "w")
EDGE_NAMES = SOURCE_NAMES + TARGET_NAMES + WEIGHT_NAMES


class Links:
    """The columns of an edge list. Its ends are those with usual names, or else the first two."""

    def __init__(self, table: Table, weight: str | None) -> None:
        self.weight = table.find(WEIGHT_NAMES) if weight is None else table.named(weight, "weight")
        others = [column for column in table.columns if column is not self.weight]
        ends = list(filter(None, [table.find(SOURCE_NAMES), table.find(TARGET_NAMES)]))
        if len(ends) < 2:
            # A column with no name holds row numbers.
            ends = [column for column in others if column.key][:2]
        if len(ends) < 2:
            raise InputError(
                f"{table.path} needs two columns of node ids, separated by a comma, a semicolon, "
                "a tab or spaces."
            )
        self.source, self.target = ends
        self.unused = [column for column in others if column not in ends]
        may_be_weights = self.weight is None and not table.headed and len(self.unused) == 1
        if may_be_weights and is_numeric(self.unused[0]):
            self.weight = self.unused.pop()

    def to_edges(self, nodes: Nodes, encoding: Encoding | None, notes: list[str]) -> Edges:
        weight = self.weight if self.weight and takes_weights(encoding, notes) else None
        require_room(self.source.path, edges=len(self.source.cells))
        ends = nodes.look_up([self.source, self.target], notes)
        known = (ends >= 0).all(axis=0)
        weights = None
        line = f"Edges: columns {quote(self.source.name)} and {quote(self.target.name)}"
        if weight:
            fix = "Correct it, or leave the weights out with dataset.ignore."
            weights = parse_numbers(weight, fix)
            weight.refuse(np.isnan(weights), f"should be a weight. {fix}")
            weight.refuse(weights < 0, f"is negative, which a weight cannot be. {fix}")
            weights = weights[known]
            line += f", weighted by {quote(weight.name)}"
        edges = Edges.undirected(ends[0, known], ends[1, known], len(nodes), weights)
        notes.append(f"{line}; {edges.changes}" if edges.changes else line)
        if self.unused:
            names = listing([quote(column.name) for column in self.unused])
            notes.append(f"Edge columns not used: {names} (dataset.weight names the weights)")
        return edges
