# Namata et al. (2012), with the split of Yang et al. (2016).
_target_: pgnn.datasets.Planetoid
graph: PubMed
data_dir: ${data_dir}
metric: acc
scale: rows
