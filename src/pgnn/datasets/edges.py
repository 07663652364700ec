"""From a list of links as it was given to the edges of a simple undirected graph."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pgnn.datasets.dataset import Encoding


@dataclass(frozen=True)
class Edges:
    """Edges and weights as `Dataset` holds them, and a line that says what was changed."""

    index: NDArray[np.int64]
    weights: NDArray[np.float32] | None
    changes: str

    @classmethod
    def undirected(
        cls,
        sources: NDArray[Any],
        targets: NDArray[Any],
        num_nodes: int,
        weights: NDArray[Any] | None = None,
    ) -> Self:
        """Give every link both directions, once, with the largest weight that it was listed with.

        Self-loops and links of weight 0 are left out.
        """
        loops = sources == targets
        kept = ~loops
        if weights is not None:
            weights = weights.astype(np.float32)
            kept &= weights > 0
            weights = weights[kept]
        sources, targets = sources[kept].astype(np.int64), targets[kept].astype(np.int64)

        # The lowest bit of a key tells a mirror image from a link that was listed.
        listed = 2 * (targets * num_nodes + sources)
        mirrored = 2 * (sources * num_nodes + targets) + 1
        keys = np.concatenate([listed, mirrored])
        if weights is None:
            keys.sort()
        else:
            order = keys.argsort()
            keys, weights = keys[order], np.tile(weights, 2)[order]
        repeats = np.count_nonzero(keys[1:] == keys[:-1]) // 2
        starts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
        keys = keys[starts]
        if weights is not None:
            weights = np.maximum.reduceat(weights, starts)

        merged = "merged" if weights is None else "merged, keeping the largest weight"
        counts = {
            "in one direction only, made undirected": np.count_nonzero(keys & 1),
            f"repeated, {merged}": repeats,
            "from a node to itself, left out": np.count_nonzero(loops),
            "of weight 0, left out": np.count_nonzero(~kept & ~loops),
        }
        changes = "; ".join(f"{count:,} {change}" for change, count in counts.items() if count)
        return cls(np.stack(np.divmod(keys >> 1, num_nodes)[::-1]), weights, changes)


def takes_weights(encoding: Encoding | None, notes: list[str]) -> bool:
    """Whether a graph's weights are to be used: not if a model is known to have had none."""
    if encoding and encoding.get("weighted") is False:
        notes.append("Left out: the edge weights, as the model was trained without any")
        return False
    return True
