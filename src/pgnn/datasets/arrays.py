"""A graph that arrives as arrays, from an .npz file or from PyG, checked and tidied."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from pgnn.datasets.checks import require_room, require_within_limits
from pgnn.datasets.classes import number_classes
from pgnn.datasets.dataset import UNLABELLED, Dataset, Encoding, Matrix, Split
from pgnn.datasets.edge_features import EdgeColumn, with_edge_features
from pgnn.datasets.edge_leaks import marks_a_class
from pgnn.datasets.edges import UNDIRECTED, Edges, EdgeUse, takes_weights
from pgnn.datasets.mapped import Mapped, values_held
from pgnn.datasets.scaling import compact
from pgnn.datasets.splits import NO_SPLIT_NOTE, split_from_masks
from pgnn.datasets.structural import structural_features
from pgnn.errors import InputError


@dataclass(frozen=True)
class ArrayGraph:
    """Arrays as they were found.

    Attributes:
        origin: What messages call the input.
        links: Node positions, `[2, links]`.
        labels: Whole numbers or names. A negative number, NaN or an empty name means unlabelled.
        masks: For train, val and test, each `[nodes]` or `[nodes, splits]`; or none at all.
        attributes: Numbers that describe the links, `[links]` or `[links, columns]`.
    """

    origin: str
    num_nodes: int
    links: NDArray[Any]
    weights: NDArray[Any] | None = None
    features: Matrix | Mapped | None = None
    labels: NDArray[Any] | None = None
    masks: Sequence[NDArray[Any]] = ()
    class_names: Sequence[str] | None = None
    node_ids: Sequence[str] | None = None
    attributes: NDArray[Any] | None = None

    def to_dataset(self, encoding: Encoding | None, use: EdgeUse = UNDIRECTED) -> Dataset:
        self._require(self.num_nodes > 0, "the graph has no nodes.")
        require_room(self.origin, self.num_nodes, self.links.size // 2, values_held(self.features))
        notes: list[str] = []
        weighted = self.weights is not None and takes_weights(encoding, notes)
        edges = self._edges(self.links, self.weights if weighted else None, use.directed)
        notes.append(f"Edges: {edges.changes or 'as given'}")
        features: Matrix | Mapped
        if self.features is None:
            ids = self.node_ids or range(self.num_nodes)
            features, landmarks = structural_features(edges.index, ids, encoding, notes)
        else:
            features, landmarks = self._features(self.features), []
        labels, classes = number_classes(*self._labels(), encoding, self.origin, notes)
        saved = {}
        if use.gives_features(encoding):
            links = self.links[:, edges.kept].astype(np.int64)
            columns = self._edge_columns(edges.kept, weighted)
            columns = _usable(columns, links, labels, encoding, notes)
            features = with_edge_features(features, links, edges, columns, notes)
            saved["edge_columns"] = [column.recipe for column in columns]
        splits = self._splits(labels, required=encoding is None)
        notes.append(f"Splits: {len(splits)}, from the masks" if splits else NO_SPLIT_NOTE)
        return Dataset(
            features=features,
            edges=edges.index,
            labels=labels,
            classes=classes,
            weights=edges.weights,
            node_ids=self.node_ids,
            splits=splits,
            encoding=saved,
            notes=notes,
            label_origin=partial("{}, node {}".format, self.origin),
            landmarks=landmarks,
            forward=edges.forward,
        )

    def _edges(self, links: NDArray[Any], weights: NDArray[Any] | None, directed: bool) -> Edges:
        self._require(
            links.ndim == 2 and len(links) == 2 and (links.dtype.kind in "iu" or not links.size),
            "the edges must be pairs of whole numbers.",
        )
        if (stray := np.flatnonzero(((links < 0) | (links >= self.num_nodes)).any(axis=0))).size:
            raise InputError(
                f"{self.origin}: edge {stray[0]} joins {links[:, stray[0]].tolist()}, but the "
                f"nodes are numbered 0 to {self.num_nodes - 1}."
            )
        if weights is not None:
            self._require(
                weights.shape == links.shape[1:] and weights.dtype.kind in "biuf",
                "the edge weights must be one number an edge.",
            )
            usable = (weights >= 0) & (weights <= np.finfo(np.float32).max)
            if (bad := np.flatnonzero(~usable)).size:
                raise InputError(
                    f"{self.origin}: edge {bad[0]} has the weight {weights[bad[0]]}; weights must "
                    "be finite and not negative."
                )
        return Edges.symmetric(links[0], links[1], self.num_nodes, weights, directed)

    def _edge_columns(self, kept: NDArray[np.bool_], weighted: bool) -> list[EdgeColumn]:
        named: dict[str, Any] = {"weight": self.weights} if weighted else {}
        if (table := self.attributes) is not None:
            self._require(
                table.ndim in (1, 2)
                and len(table) == len(kept)
                and table.dtype.kind in "biuf"
                and not np.isinf(table).any(),
                "edge_attr must hold finite numbers, in one row for each edge.",
            )
            named |= {f"edge_attr[{n}]": values for n, values in enumerate(np.atleast_2d(table.T))}
        return [
            EdgeColumn({"name": name, "kind": "amounts"}, values[kept].astype(np.float64))
            for name, values in named.items()
        ]

    def _features(self, features: Matrix | Mapped) -> Matrix | Mapped:
        self._require(
            len(features.shape) == 2
            and features.shape[0] == self.num_nodes
            and all(features.shape),
            f"the features have shape {features.shape}, but need one row for each of "
            f"{self.num_nodes:,} nodes.",
        )
        if isinstance(features, Mapped):  # Its values were checked as it was opened.
            return features
        self._require(features.dtype.kind in "biuf", "the features must be numbers.")
        require_within_limits(self.origin, features=features.shape[1])
        features = features.astype(np.result_type(features.dtype, np.float32))
        if not np.isfinite(features.data if isinstance(features, csr_array) else features).all():
            entries = coo_array(features)
            first = np.isfinite(entries.data).argmin()
            raise InputError(
                f"{self.origin}: feature {entries.col[first]} of node {entries.row[first]} is "
                f"{entries.data[first]}. Replace it with a finite number."
            )
        return compact(features)

    def _labels(self) -> tuple[list[str], NDArray[np.int64]]:
        codes = np.full(self.num_nodes, UNLABELLED)
        if self.labels is None:
            return [], codes
        self._require(
            self.labels.shape in ((self.num_nodes,), (self.num_nodes, 1)),
            f"the labels have shape {self.labels.shape}, but node classification needs one for "
            f"each of {self.num_nodes:,} nodes.",
        )
        labels = self.labels.ravel()
        if labels.dtype.kind == "U":
            names, codes[labels != ""] = np.unique(labels[labels != ""], return_inverse=True)
            return names.tolist(), codes
        self._require(labels.dtype.kind in "biuf", "the labels must be whole numbers or names.")
        numbers, codes[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)
        self._require(
            all(float(number).is_integer() for number in numbers),
            "some labels are not whole numbers, so they cannot be classes.",
        )
        if self.class_names is None:
            return [str(int(number)) for number in numbers], codes
        self._require(
            numbers.max(initial=0) < len(self.class_names) == len(set(self.class_names)),
            "every class needs a name of its own in class_names.",
        )
        return [self.class_names[int(number)] for number in numbers], codes

    def _splits(self, labels: NDArray[np.int64], required: bool) -> list[Split]:
        if not self.masks:
            return []
        shapes = [mask.shape for mask in self.masks]
        self._require(
            all(shape[:1] == (self.num_nodes,) and len(shape) <= 2 for shape in shapes)
            and len({shape[1:] for shape in shapes} - {(), (1,)}) <= 1,
            f"the masks have shapes {shapes}, but need one entry a node for each split.",
        )
        masks = np.broadcast_arrays(*(mask.reshape(self.num_nodes, -1).T for mask in self.masks))
        try:
            return [
                split_from_masks(np.stack(parts), labels, index, self.origin)
                for index, parts in enumerate(zip(*masks, strict=True))
            ]
        except InputError:
            if required:
                raise
            return []

    def _require(self, condition: bool, problem: str) -> None:
        if not condition:
            raise InputError(f"{self.origin}: {problem}")


def _usable(
    columns: list[EdgeColumn],
    links: NDArray[np.int64],
    labels: NDArray[np.int64],
    encoding: Encoding | None,
    notes: list[str],
) -> list[EdgeColumn]:
    """Those that a saved model had, or else those that give no class away."""
    if encoding:
        return [column for column in columns if column.recipe in encoding["edge_columns"]]
    used = []
    for column in columns:
        if marks_a_class(column.values, links, labels):
            notes.append(f"Check: no features are made of {column}, as it gives a class away")
        else:
            used.append(column)
    return used
