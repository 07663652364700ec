# Zachary's karate club (1977), as PyG ships it. Any PyG node-classification dataset is named in
# the same way: keys other than metric and scale go to its constructor.
_target_: torch_geometric.datasets.KarateClub
metric: acc
scale: auto
