"""One model on one split, trained with Lightning. Nothing here knows a model by name."""

from pgnn.training.objectives import Consistency, Infomax, Supervised

__all__ = ["Consistency", "Infomax", "Supervised"]
