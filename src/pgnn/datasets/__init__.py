"""Graphs, built in or the user's own, and their splits. Nothing here needs torch."""

from pgnn.datasets.checks import require_memory
from pgnn.datasets.dataset import UNLABELLED, Dataset, Split
from pgnn.datasets.download import DataUnavailable
from pgnn.datasets.files import Files
from pgnn.datasets.heterophilous import Heterophilous
from pgnn.datasets.loading import load
from pgnn.datasets.planetoid import Planetoid
from pgnn.datasets.pyg import respecting_offline
from pgnn.datasets.splits import FullSplit, GeomGCNSplit, PublicSplit, RandomSplit
from pgnn.datasets.synthetic import Synthetic

__all__ = [
    "UNLABELLED",
    "DataUnavailable",
    "Dataset",
    "Files",
    "FullSplit",
    "GeomGCNSplit",
    "Heterophilous",
    "Planetoid",
    "PublicSplit",
    "RandomSplit",
    "Split",
    "Synthetic",
    "load",
    "require_memory",
    "respecting_offline",
]
