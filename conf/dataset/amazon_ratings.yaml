# Platonov et al. (2023). Ten splits: split.index=0 to 9.
_target_: pgnn.datasets.Heterophilous
graph: amazon_ratings
data_dir: ${data_dir}
metric: acc
scale: none
