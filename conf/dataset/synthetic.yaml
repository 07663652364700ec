# A seeded, citation-like graph of about Cora's size. It needs no download.
_target_: pgnn.datasets.Synthetic
num_nodes: 2708
num_edges: null # two a node
num_features: 1433
num_classes: 7
seed: 0
metric: acc
scale: rows
