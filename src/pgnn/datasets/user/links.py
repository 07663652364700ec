"""The edge list: which of its columns is which, and its weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.checks import require_room
from pgnn.datasets.dataset import Encoding, is_from_first_release
from pgnn.datasets.edges import Edges, takes_weights
from pgnn.datasets.user.ends import named_ends, question_first_two, refuse_matrix
from pgnn.datasets.user.inputs import WEIGHT_NAMES, Inputs
from pgnn.datasets.user.nodes import Nodes
from pgnn.datasets.user.numbers import ENOUGH_ROWS, is_numeric, parse_numbers
from pgnn.datasets.user.settings import Settings
from pgnn.datasets.user.table import Column, Table
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError

HOW_TO_USE = "dataset.edge_features=true uses them, and dataset.weight names the weights"
MOST_TYPES = 20
EARLIEST_TIME = 10**8
"""In seconds since 1970."""


@dataclass(frozen=True)
class Linked:
    """The edges, and the rows of the table that gave them.

    Attributes:
        rows: The positions of those rows.
        links: The nodes at their ends, `[2, rows]`.
        columns: The table's columns other than the ends, whole.
    """

    edges: Edges
    rows: NDArray[np.int64]
    links: NDArray[np.int64]
    columns: list[Column]


class Links:
    """The columns of an edge list. Its ends are those that are named, or else the first two."""

    def __init__(self, table: Table, files: Settings, inputs: Inputs, notes: list[str]) -> None:
        if files.directed and table.undirected:
            raise InputError(
                f"{table.path} says that its graph is undirected, so its edges have no direction "
                "to keep. Save it as a directed graph, or remove dataset.directed=true."
            )
        self.use, name = files.edge_use, files.weight
        self.weight = table.find(WEIGHT_NAMES) if name is None else table.named(name, "weight")
        others = [column for column in table.columns if column is not self.weight]
        if not (ends := named_ends(table, files)):
            # A column with no name holds row numbers.
            candidates = [column for column in others if column.key]
            if len(ends := candidates[:2]) < 2:
                raise InputError(
                    f"{table.path} needs two columns of node ids, separated by a comma, a "
                    "semicolon, a tab or spaces."
                )
            if not inputs.as_first_release:
                refuse_matrix(table)
                question_first_two(candidates, inputs.node_ids, inputs.label_ids, notes)
        self.source, self.target = ends
        self.unused = [column for column in others if column not in ends]
        self.weight_is_guessed = (
            self.weight is None
            and not table.headed
            and len(self.unused) == 1
            and others[:2] in (ends, ends[::-1])
            and is_numeric(self.unused[0])
        )
        if self.weight_is_guessed:
            self.weight = self.unused.pop()

    def link(self, nodes: Nodes, encoding: Encoding | None, notes: list[str]) -> Linked:
        weight = self.weight if self.weight and takes_weights(encoding, notes) else None
        require_room(self.source.path, edges=len(self.source.cells))
        ends = nodes.look_up([self.source, self.target], notes)
        known = (ends >= 0).all(axis=0)
        if not known.size:
            notes.append(f"Check: {self.source.path.name} lists no edges")
        elif not known.any() and not is_from_first_release(encoding):
            stranger = (self.source if ends[0, 0] < 0 else self.target)[0]
            node = nodes.ids[0].as_py()
            raise InputError(
                f"{self.source.path}: none of the {known.size:,} edges matches the nodes. It has "
                f"ids such as {quote(stranger)}, and {nodes.origin} has {quote(node)}. "
                "Spell the ids alike, or set dataset.id, dataset.source and dataset.target."
            )
        weights = None
        directed = self.use.directed
        line = "Edges: from column {} to {}" if directed else "Edges: columns {} and {}"
        line = line.format(quote(self.source.name), quote(self.target.name))
        if weight:
            fix = "Correct it, or leave the weights out with dataset.ignore."
            weights = parse_numbers(weight, fix)
            weight.refuse(np.isnan(weights), f"should be a weight. {fix}")
            weight.refuse(weights < 0, f"is negative, which a weight cannot be. {fix}")
            if self.weight_is_guessed and (meaning := _other_meaning(weights)):
                notes.append(
                    f"Check: column {weight.name} of {weight.path.name} is taken as weights, but "
                    f"may hold {meaning}. dataset.ignore={weight.name} leaves it out, and "
                    f"dataset.weight={weight.name} confirms it"
                )
            weights = weights[known]
            line += f", weighted by {quote(weight.name)}"
        edges = Edges.symmetric(ends[0, known], ends[1, known], len(nodes), weights, directed)
        notes.append(f"{line}; {edges.changes}" if edges.changes else line)
        if self.unused and not self.use.gives_features(encoding):
            names = listing([quote(column.name) for column in self.unused])
            notes.append(f"Edge columns not used: {names} ({HOW_TO_USE})")
        rows = np.flatnonzero(known)[edges.kept]
        return Linked(edges, rows, ends[:, rows], [*filter(None, [weight]), *self.unused])


def _other_meaning(weights: NDArray[np.float64]) -> str | None:
    """What else a column of numbers with no name is likely to be."""
    if len(weights) < ENOUGH_ROWS or (weights % 1).any():
        return None
    if weights.min() >= EARLIEST_TIME:
        return "times"
    return "edge types" if weights.min() < weights.max() <= MOST_TYPES else None
