"""The user's tables, read, with their headers settled and their ids found."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from pgnn.datasets.dataset import Encoding
from pgnn.datasets.user.labels import LABEL_NAMES
from pgnn.datasets.user.links import EDGE_NAMES
from pgnn.datasets.user.long_form import LONG_FORM_NAMES
from pgnn.datasets.user.nodes import (
    ID_NAMES,
    id_column,
    is_linqs,
    with_linqs_names,
    with_optional_header,
    with_unique_header,
)
from pgnn.datasets.user.reading import read_table
from pgnn.datasets.user.settings import Settings
from pgnn.datasets.user.table import Column, Table, fold
from pgnn.errors import InputError


@dataclass(frozen=True)
class Tables:
    """One table for each file of `Settings`, and the id column of those with one row a node."""

    edges: Table
    nodes: Table | None
    node_ids: Column | None
    labels: Table | None
    label_ids: Column | None
    features: Table | None

    def __iter__(self) -> Iterator[Table]:
        return filter(None, (self.nodes, self.edges, self.labels, self.features))


def read_tables(files: Settings, encoding: Encoding | None) -> Tables:
    if files.edges is None:
        raise InputError(
            "dataset=files needs dataset.edges=FILE, with dataset.nodes or dataset.labels; or a "
            "whole graph in dataset.nodes=FILE.npz."
        )
    nodes = node_ids = labels = label_ids = features = None
    names = (*ID_NAMES, *LABEL_NAMES, *(fold(name) for name in (files.id, files.label) if name))
    if files.nodes is not None:
        nodes = read_table(files.nodes)
        if is_linqs(nodes):
            trained_on = {recipe["name"] for recipe in encoding["columns"]} if encoding else ()
            nodes = with_linqs_names(nodes, str(files.label or "label"), trained_on)
        nodes = with_unique_header(nodes, names)
        node_ids = id_column(nodes, files.id, files.label)

    edges = read_table(files.edges)
    ends = [column.cells[1:] for column in edges.columns[:2]]
    known = node_ids.cells if node_ids else pa.concat_arrays(ends)
    if files.labels is not None:
        labels = with_optional_header(read_table(files.labels), names, known, ends=1)
        if node_ids:
            label_ids = labels.find([node_ids.key]) or id_column(labels, None, files.label)
        else:
            label_ids = id_column(labels, files.id, files.label)
            known = pa.concat_arrays([known, label_ids.cells])
    if files.features is not None:
        features = with_optional_header(read_table(files.features), LONG_FORM_NAMES, known, ends=1)
    edges = with_optional_header(edges, EDGE_NAMES, known, ends=2)
    return Tables(edges, nodes, node_ids, labels, label_ids, features)
