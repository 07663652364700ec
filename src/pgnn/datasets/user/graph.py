"""From the user's tables to a dataset."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from pgnn.datasets.checks import require_room
from pgnn.datasets.dataset import UNLABELLED, Dataset, Encoding, Matrix, Split
from pgnn.datasets.edge_features import with_edge_features
from pgnn.datasets.mapped import Mapped
from pgnn.datasets.scaling import compact
from pgnn.datasets.splits import NO_SPLIT_NOTE, PARTS
from pgnn.datasets.structural import structural_features
from pgnn.datasets.user.edge_columns import EdgeColumns
from pgnn.datasets.user.features import ColumnFeatures
from pgnn.datasets.user.inputs import Inputs
from pgnn.datasets.user.labels import LABEL_NAMES, Labels, read_labels
from pgnn.datasets.user.links import Linked, Links
from pgnn.datasets.user.long_form import LongForm
from pgnn.datasets.user.nodes import Nodes, listed_nodes, mentioned_nodes
from pgnn.datasets.user.parts import (
    describe_splits,
    find_masks,
    split_from_columns,
    split_from_names,
)
from pgnn.datasets.user.settings import Settings, as_list
from pgnn.datasets.user.spelling import has_mixed_spellings
from pgnn.datasets.user.table import Column, Table, fold
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError


class TableGraph:
    """Gives each column its role, and keeps notes of what it decides.

    With a saved `encoding` the graph is wanted for prediction: the features are those of the
    encoding, and labels and a split are used if they are there.
    """

    def __init__(self, files: Settings, encoding: Encoding | None, mapped: Mapped | None) -> None:
        if encoding and "columns" not in encoding:
            raise InputError("The model was not trained on tables, so it cannot read any.")
        self.files, self.encoding, self.mapped = files, encoding, mapped
        self.inputs = Inputs(files, encoding)
        remarked = [table for table in self.inputs.tables if table.remarks]
        self.notes = [f"{table.path.name}: {'; '.join(table.remarks)}" for table in remarked]
        self.ignored = self._keys("ignore", self.inputs.tables)
        self.links = Links(self.inputs.edges.without(self.ignored), files, self.inputs, self.notes)
        self.long_form = LongForm(self.inputs.features) if self.inputs.features else None
        self.nodes = self._find_nodes()
        # Folded names of the columns that must never become features.
        self.reserved = set(self.ignored)
        self.with_edge_features = files.edge_use.gives_features(encoding)
        tables = [self.inputs.nodes] if self.inputs.nodes else []
        tables += [self.inputs.edges] if self.with_edge_features else []
        self.kinds = {
            key: kind
            for kind in ("numeric", "text", "categorical")
            for key in self._keys(kind, tables)
        }
        self.masks = self._find_masks()

    def to_dataset(self) -> Dataset:
        labels = self._read_labels()
        splits = self._read_splits(labels.codes)
        linked = self.links.link(self.nodes, self.encoding, self.notes)
        edges, ids = linked.edges, self.nodes.ids.to_pylist()

        from_columns, recipes = self._column_features(labels)
        from_long_form, vocabulary = self._long_form_features()
        features: Matrix | Mapped
        landmarks: list[list[int]] = []
        if self.mapped:
            features = self._in_order(self.mapped).beside(from_columns)
        elif from_columns.shape[1] or vocabulary:
            require_room("the features", values=from_columns.nnz + from_long_form.nnz)
            features = compact(hstack([from_columns, from_long_form], format="csr"))
        else:
            features, landmarks = structural_features(edges.index, ids, self.encoding, self.notes)
        encoding: Encoding = {"columns": recipes, "vocabulary": vocabulary}
        if self.with_edge_features:
            features, encoding["edge_columns"] = self._add_edge_features(features, linked, labels)
        return Dataset(
            features=features,
            edges=edges.index,
            labels=labels.codes,
            classes=labels.classes,
            weights=edges.weights,
            node_ids=ids,
            splits=splits,
            encoding=self.encoding or encoding,
            notes=self.notes,
            label_origin=labels.origin,
            landmarks=landmarks,
            forward=edges.forward,
        )

    def _in_order(self, mapped: Mapped) -> Mapped:
        """An array has no ids, so only a node table can say whose its rows are."""
        if not self.inputs.nodes or len(self.nodes) != mapped.shape[0]:
            found = f"has {len(self.nodes):,} nodes" if self.inputs.nodes else "is not given"
            raise InputError(
                f"dataset.features has {mapped.shape[0]:,} rows, but dataset.nodes {found}. Give "
                "a node table with the same nodes, in the same order."
            )
        return mapped

    def _keys(self, setting: str, tables: Sequence[Table]) -> set[str]:
        """The folded names in a setting that lists columns. A misspelt one is refused."""
        names = as_list(getattr(self.files, setting))
        for name in names:
            if not self.encoding and not any(table.find([fold(name)]) for table in tables):
                searched = " or ".join(str(table.path) for table in tables) or "dataset.nodes"
                raise InputError(
                    f"dataset.{setting} names {quote(name)}, which is no column of {searched}."
                )
        return {fold(name) for name in names}

    def _find_nodes(self) -> Nodes:
        listed, with_features = self.inputs.node_ids, self.long_form and self.long_form.node
        ends = (self.inputs.edges.last_node, self.links.source, self.links.target)
        others = (self.inputs.label_ids, *ends, with_features)
        mentions = [column for column in (listed, *others) if column]
        whole = not self.inputs.as_first_release and has_mixed_spellings(mentions)
        if listed:
            self.notes.append(f"Ids: column {quote(listed.name)}")
            nodes = listed_nodes(listed, self.files.skip_unknown, whole)
            if fold(last := listed[len(nodes) - 1]) in ("total", "totals", "grandtotal", "sum"):
                self.notes.append(f"Check: the last row, {quote(last)}, is taken as a node")
        else:
            self.notes.append("Ids: every one that the files mention, as there is no node table")
            nodes = mentioned_nodes(mentions, whole)
            last_node, labelled = self.inputs.edges.last_node, self.inputs.label_ids
            if last_node and labelled and not labelled.matches(f"0|{last_node[0]}").any():
                self.notes.append(
                    "Check: the labels are taken to count nodes from 1, as the matrix does. If "
                    "they count from 0, add a row for node 0; its label may be empty"
                )
        if nodes.whole:
            self.notes.append("Ids are whole numbers: 7.0 is read as 7")
        return nodes

    def _find_masks(self) -> list[list[Column]]:
        """The masks of each split. What the user or a saved model takes as a feature is none."""
        trained = [recipe["name"] for recipe in self.encoding["columns"]] if self.encoding else []
        taken = {*self.ignored, *self.kinds, *map(fold, [*trained, self.files.label or ""])}
        tables = filter(None, (self.inputs.nodes, self.inputs.labels))
        return find_masks([column for table in tables for column in table.without(taken).columns])

    def _read_labels(self) -> Labels:
        table, name = self.inputs.labels or self.inputs.nodes, self.files.label
        if table and (column := self._label_column(table)):
            # Beside a label file, the node table may hold the labels too, under either name.
            self.reserved |= {column.key, fold(name or column.name)}
            unlabelled = as_list(self.files.unlabelled)
            return read_labels(self._of_nodes(column), unlabelled, self.encoding, self.notes)
        if self.encoding:
            return Labels(np.full(len(self.nodes), UNLABELLED), self.encoding["classes"])
        if table is None:
            raise InputError("There are no labels. Give dataset.nodes or dataset.labels.")
        wanted = "label column" if name is None else f"column {quote(str(name))} of labels"
        raise InputError(
            f"{table.path} has no {wanted}. Set dataset.label to one of {table.names}, or give a "
            "file of labels in dataset.labels."
        )

    def _label_column(self, table: Table) -> Column | None:
        """The column of that name, or of a usual name, or all that is left in a label file."""
        ids, name = self.inputs.label_ids or self.inputs.node_ids, self.files.label
        assert ids is not None
        others = table.without({ids.key, "", fold(self.files.split or "split"), *self.ignored})
        if name is not None and table.headed:
            return others.named(name, "label") if others.find([fold(name)]) else None
        rest = others.without({mask.key for masks in self.masks for mask in masks}).columns
        if table is self.inputs.labels and len(rest) == 1:
            return rest[0]
        return others.find(LABEL_NAMES if name is None else [fold(name)])

    def _read_splits(self, labels: NDArray[np.int64]) -> list[Split]:
        key = fold(self.files.split or "split")
        tables = [table for table in (self.inputs.labels, self.inputs.nodes) if table]
        found = (table.without(self.reserved).find([key]) for table in tables)
        column = next(filter(None, found), None)
        masks = [mask for masks in self.masks for mask in masks]
        self.reserved |= {key, *(mask.key for mask in masks)}
        if column is None and not self.encoding:
            self._keys("split", tables)
        complete = [] if column else [masks for masks in self.masks if len(masks) == len(PARTS)]
        if unused := [quote(mask.name) for mask in masks if not any(mask in m for m in complete)]:
            reason = "a column gives the split" if column else "a split needs train, val and test"
            self.notes.append(f"Check: masks left out, as {reason}: {listing(unused)}")
        try:
            splits = (
                [split_from_names(self._of_nodes(column), labels)]
                if column
                else [
                    split_from_columns([self._of_nodes(mask) for mask in masks], labels, index)
                    for index, masks in enumerate(complete)
                ]
            )
        except InputError:
            if self.encoding:
                return []
            raise
        if splits:
            self.notes.append(describe_splits(splits, [column] if column else complete[0]))
        elif not self.encoding:
            self.notes.append(NO_SPLIT_NOTE)
        return splits

    def _of_nodes(self, column: Column) -> Column:
        """A column of the node table or of the label file, with one cell for each node."""
        if self.inputs.nodes and column in self.inputs.nodes.columns:
            return column
        return column.take(self._label_cells)

    @cached_property
    def _label_cells(self) -> NDArray[np.int64]:
        """Where each node is in the label file, or -1."""
        ids = self.inputs.label_ids
        assert ids is not None
        [found] = self.nodes.look_up([ids], self.notes)
        cells = np.full(len(self.nodes), -1)
        cells[found[found >= 0]] = np.flatnonzero(found >= 0)
        return cells

    def _column_features(self, labels: Labels) -> tuple[csr_array, list[Encoding]]:
        features, table = ColumnFeatures(self.nodes), self.inputs.nodes
        if table:
            ignored = [quote(column.name) for column in table.columns if column.key in self.ignored]
            if ignored:
                self.notes.append(f"Left out, as asked: {listing(ignored)}")
            columns = table.without(self.reserved).columns
            columns = [column for column in columns if column is not self.inputs.node_ids]
            if self.encoding:
                features.repeat(table, self.encoding["columns"], columns)
            else:
                features.infer(columns, self.kinds, labels)
        elif self.encoding and self.encoding["columns"]:
            raise InputError("The model was trained on a node table. Give it in dataset.nodes.")
        self.notes += features.notes()
        return features.matrix(), features.recipes

    def _add_edge_features(
        self, features: Matrix | Mapped, linked: Linked, labels: Labels
    ) -> tuple[Matrix | Mapped, list[Encoding]]:
        columns = EdgeColumns(linked)
        if self.encoding:
            columns.repeat(self.encoding["edge_columns"], self.inputs.edges.path)
        else:
            columns.infer(self.kinds, labels)
        used = columns.used
        features = with_edge_features(features, linked.links, linked.edges, used, self.notes)
        self.notes += columns.notes()
        return features, [column.recipe for column in used]

    def _long_form_features(self) -> tuple[csr_array, list[str]]:
        saved = self.encoding["vocabulary"] if self.encoding else []
        if self.long_form:
            vocabulary = saved if self.encoding else self.long_form.vocabulary(self.reserved)
            return self.long_form.matrix(self.nodes, vocabulary, self.notes), vocabulary
        if saved:
            raise InputError(
                "The model was trained on a file of features. Give it in dataset.features."
            )
        return csr_array((len(self.nodes), 0)), []
