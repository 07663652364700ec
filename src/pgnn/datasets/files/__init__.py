"""The user's own graph, from tables or an .npz file."""

from pgnn.datasets.files.source import Files

__all__ = ["Files"]
