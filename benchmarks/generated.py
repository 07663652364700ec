"""Two random graphs on which a diffusion fails, as `.npz` files for `dataset=files`."""

from pathlib import Path

import numpy as np


def neighbours(path: Path, nodes: int = 3000) -> None:
    """A node's class is the sign of its neighbours' summed first feature. Its own says nothing."""
    random = np.random.RandomState(0)
    edges = np.unique(np.sort(random.randint(nodes, size=(4 * nodes, 2))), axis=0)
    edges = edges[edges[:, 0] < edges[:, 1]]
    features = random.standard_normal((nodes, 8))
    sums = np.bincount(edges.ravel(), features[edges[:, ::-1].ravel(), 0], nodes)
    np.savez(path, edges=edges, node_features=features, node_labels=(sums > 0).astype(int))


def opposites(path: Path, nodes: int = 3000) -> None:
    """Four classes, with features that hint at them. Most links join 0 with 1, or 2 with 3."""
    random = np.random.RandomState(0)
    labels = np.arange(nodes) % 4
    sources, targets = random.randint(nodes - nodes % 4, size=(2, 3 * nodes))
    opposite = targets - labels[targets] + (labels[sources] ^ 1)
    targets = np.where(random.random_sample(len(sources)) < 0.7, opposite, targets)
    features = random.standard_normal((nodes, 16)) + np.eye(4, 16)[labels]
    edges = np.stack([sources, targets], axis=1)
    np.savez(path, edges=edges, node_features=features, node_labels=labels)
