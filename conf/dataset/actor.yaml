# Tang et al. (2009), with the ten splits of Pei et al. (2020): split.index=0 to 9.
_target_: pgnn.datasets.Heterophilous
graph: actor
data_dir: ${data_dir}
metric: acc
scale: none
