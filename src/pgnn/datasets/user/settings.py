"""The settings of `dataset=files`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import SkipValidation, StrictBool

from pgnn.bounds import checked
from pgnn.datasets.edges import EdgeUse

# YAML reads a name such as 2020 as a number, so names of any type are taken as text.
File = SkipValidation[str | Path | None]
Name = SkipValidation[str | None]
Names = SkipValidation[Sequence[str] | str]


@checked
@dataclass(frozen=True)
class Settings:
    """The user's files, and the roles of their columns. Names match whatever their case or spacing.

    Attributes:
        nodes: A table with one row a node, or a file that holds the whole graph.
        edges: A table with one row an edge.
        labels: A table of ids and labels, if the labels are not in `nodes`.
        features: A table of node, feature and value, or a .npy file with one row a node.
        label: The column of labels.
        id: The column of node ids.
        split: The column that says train, val or test.
        weight: The column of edge weights.
        ignore: Columns that are not to be used.
        categorical: Columns whose values are categories, whatever they look like.
        skip_unknown: Whether rows that name an unknown node are left out, rather than refused.
        source: The column of `edges` at which an edge starts.
        target: The column of `edges` at which it ends.
        numeric: Columns of numbers that are features, whatever they look like.
        text: Columns of free text, whose words are features.
        unlabelled: Labels that mean unknown.
        encoding: The character encoding of text files.
        directed: Whether the direction of each edge is kept.
        edge_features: Whether each node's edges are summed up as features. By default, if directed.
    """

    nodes: File = None
    edges: File = None
    labels: File = None
    features: File = None
    label: Name = None
    id: Name = None
    split: Name = None
    weight: Name = None
    ignore: Names = ()
    categorical: Names = ()
    skip_unknown: StrictBool = False
    source: Name = None
    target: Name = None
    numeric: Names = ()
    text: Names = ()
    unlabelled: Names = ()
    encoding: Name = None
    directed: StrictBool = False
    edge_features: StrictBool | None = None

    @property
    def edge_use(self) -> EdgeUse:
        return EdgeUse(self.directed, self.edge_features)


def as_list(names: Sequence[str] | float | None) -> list[str]:
    """The value of a setting that takes one name or several."""
    if isinstance(names, str | int | float):
        return [str(names)]
    return [str(name) for name in names or ()]
