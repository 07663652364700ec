# Hu et al. (2020), with its split by year.
_target_: pgnn.datasets.Arxiv
data_dir: ${data_dir}
metric: acc
scale: none
directed: false # keep the direction of each citation
edge_features: null # counts of citations as features; by default, if directed
