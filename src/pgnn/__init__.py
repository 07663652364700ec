"""Compare graph neural networks on node classification."""

__version__ = "0.1.0"
