# Sen et al. (2008), with the split of Yang et al. (2016).
_target_: pgnn.datasets.Planetoid
graph: Cora
data_dir: ${data_dir}
metric: acc
scale: rows
