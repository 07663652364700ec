"""What `load` asks of a place that a graph comes from."""

from abc import ABC, abstractmethod

from pgnn.datasets.dataset import Dataset, Encoding


class Source(ABC):
    """The description of a graph. Making one is cheap: all the work happens in `read`."""

    @abstractmethod
    def read(self, encoding: Encoding | None) -> Dataset:
        """Return the graph with its features not yet scaled, in any floating-point type.

        Args:
            encoding: That of a dataset read before, if its columns and classes are to be kept.
        """
