"""The .npz layouts of Shchur et al. (2018) and Platonov et al. (2023). Nothing is unpickled."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib.npyio import NpzFile
from scipy.sparse import csr_array

from pgnn.datasets.arrays import ArrayGraph
from pgnn.datasets.checks import require_memory, require_within_limits
from pgnn.datasets.dataset import Dataset, Encoding
from pgnn.datasets.edges import UNDIRECTED, EdgeUse
from pgnn.datasets.mapped import Mapped
from pgnn.datasets.splits import PARTS
from pgnn.datasets.wording import listing, quote
from pgnn.errors import InputError


def read_npz(
    file: Path | BinaryIO,
    origin: str,
    encoding: Encoding | None,
    use: EdgeUse = UNDIRECTED,
    mapped: Mapped | None = None,
) -> Dataset:
    """Read a graph in either layout. `origin` is what messages call the file.

    `mapped` features take the place of any that it holds.
    """
    notes: list[str] = []
    try:
        with file.open("rb") if isinstance(file, Path) else file as stream:
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            require_within_limits(origin, bytes=size)
            require_memory(f"Reading {origin}", size)
            archive = NpzFile(stream, allow_pickle=False)
            if "adj_indptr" in archive:
                graph = _shchur(archive, origin, notes, mapped)
            elif "edges" in archive:
                graph = _platonov(archive, origin, mapped)
            else:
                raise InputError(
                    f"{origin} holds {listing(archive.files) or 'nothing'}. It needs adj_data, "
                    "adj_indices, adj_indptr, adj_shape and labels, or edges and node_labels."
                )
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror}.") from error
    except (EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                f"{origin} holds pickled objects, which are never loaded because they can run "
                "code. Save it with plain arrays of numbers."
            ) from error
        raise InputError(f"{origin} is not a usable .npz graph: {error}.") from error
    except Exception as error:  # On a damaged archive, zipfile and NumPy raise all kinds.
        raise InputError(f"{origin} is damaged, or is not an .npz file: {error}.") from error
    dataset = graph.to_dataset(encoding, use)
    return replace(dataset, notes=[*dataset.notes, *notes])


def _platonov(archive: NpzFile, origin: str, mapped: Mapped | None) -> ArrayGraph:
    edges = archive["edges"]
    features, labels = mapped or archive.get("node_features"), archive.get("node_labels")
    rows = labels if features is None or (mapped and labels is not None) else features
    masks = [f"{part}_masks" for part in PARTS]
    return ArrayGraph(
        origin,
        num_nodes=int(edges.max()) + 1 if rows is None else rows.shape[0],
        links=edges.T,
        features=features,
        labels=labels,
        masks=[archive[name].T for name in masks] if set(masks) & set(archive) else (),
    )


def _shchur(archive: NpzFile, origin: str, notes: list[str], mapped: Mapped | None) -> ArrayGraph:
    adjacency = _sparse(archive, "adj").tocoo()
    ids = _names(archive, "node_names", notes)
    if ids is not None:
        if len(ids) != adjacency.shape[0]:
            raise InputError(f"{origin}: node_names must have one name a node.")
        names, counts = np.unique(ids, return_counts=True)
        if counts.max(initial=0) > 1:
            repeated = quote(str(names[counts.argmax()]))
            raise InputError(f"{origin}: node_names has the duplicate id {repeated}.")
    sparse = "attr_indptr" in archive
    return ArrayGraph(
        origin,
        num_nodes=adjacency.shape[0],
        links=np.stack(adjacency.coords),
        weights=None if (adjacency.data == 1).all() else adjacency.data,
        features=mapped or (_sparse(archive, "attr") if sparse else archive.get("attr_matrix")),
        labels=archive.get("labels"),
        class_names=_names(archive, "class_names", notes),
        node_ids=ids,
    )


def _sparse(archive: NpzFile, prefix: str) -> csr_array:
    data, indices, indptr, shape = (
        archive[f"{prefix}_{part}"] for part in ("data", "indices", "indptr", "shape")
    )
    if any(part.size and part.dtype.kind not in "iu" for part in (indices, indptr, shape)):
        raise ValueError(f"{prefix}_indices, _indptr and _shape must be whole numbers")
    matrix = csr_array((data, indices, indptr), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix


def _names(archive: NpzFile, key: str, notes: list[str]) -> list[str] | None:
    if key not in archive:
        return None
    try:
        return archive[key].astype(str).ravel().tolist()
    except ValueError:
        notes.append(f"Left out: {key}, which is not an array of plain text; numbers are used")
        return None
