from typing import Any

import numpy as np
import torch
from torch import Tensor

from pgnn.bounds import Count, NotNegative, Positive, Share, checked
from pgnn.models.base import LabelModel
from pgnn.models.label_inputs import label_counts
from pgnn.ops import Features, Graph, dense, product


@checked
class BoostedTrees(LabelModel):
    """LightGBM (Ke et al. 2017) on each node's features, its degree and its neighbours' features.

    Those are summed and averaged, and in a directed graph apart for each direction. Trees are added
    until the validation loss has not fallen for `patience` rounds.

    Args:
        neighbours: Without, the trees get the node's own features alone.
        neighbour_labels: They also get `label_counts`.
    """

    def __init__(
        self,
        out_channels: int,
        *,
        neighbours: bool = True,
        neighbour_labels: bool = False,
        max_rounds: Count = 1000,
        patience: Count = 50,
        learning_rate: Positive = 0.05,
        num_leaves: Count = 15,
        min_leaf_size: Count = 20,
        feature_share: Share = 0.5,
        l2: NotNegative = 1.0,
    ) -> None:
        super().__init__()
        self.neighbours, self.predicts_from_labels = neighbours, neighbour_labels
        self.classes, self.max_rounds, self.trees = out_channels, max_rounds, ""
        self.settings = {
            "objective": "multiclass",
            "num_class": out_channels,
            "early_stopping_round": patience,
            "learning_rate": learning_rate,
            "num_leaves": max(num_leaves, 2),
            "min_data_in_leaf": min_leaf_size,
            "feature_fraction": feature_share,
            "lambda_l2": l2,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }

    def fit(self, x: Features, graph: Graph, val_rows: Tensor, val_labels: Tensor) -> None:
        import lightgbm  # Most runs never need it.

        table, known = self._table(x, graph), graph.known.cpu().numpy()
        train = lightgbm.Dataset(table[known.any(1)], known[known.any(1)].argmax(1))
        val = train.create_valid(table[val_rows.cpu().numpy()], val_labels.cpu().numpy())
        ours = {"seed": int(torch.randint(2**31 - 1, ())), "num_threads": torch.get_num_threads()}
        booster = lightgbm.train(self.settings | ours, train, self.max_rounds, [val])
        self.trees = booster.model_to_string()

    def logits(self, x: Features, graph: Graph) -> Tensor:
        import lightgbm

        if not self.trees:
            return graph.known.new_zeros(x.shape[0], self.classes)
        booster, threads = lightgbm.Booster(model_str=self.trees), torch.get_num_threads()
        scores = booster.predict(self._table(x, graph), raw_score=True, num_threads=threads)
        return graph.known.new_tensor(scores)

    def _table(self, x: Features, graph: Graph) -> np.ndarray[Any, Any]:
        columns = [x := dense(x)]
        for links in graph.links if self.neighbours else ():
            # In float32 a sum's last digit depends on the nodes' order, and trees split on that.
            degree = links.double().row_sums()[:, None].to(x.dtype)
            sums = product(links.double(), x.double()).to(x.dtype)
            columns += [degree, sums, sums / degree.clamp(min=1e-12)]
        if self.predicts_from_labels:
            columns.append(label_counts(graph))
        return torch.cat(columns, dim=1).cpu().numpy()

    # The trees are saved as LightGBM's own text, in a tensor like every other weight.

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.frombuffer(self.trees.encode(), np.uint8).copy())

    def set_extra_state(self, state: Tensor) -> None:
        self.trees = state.numpy().tobytes().decode()
