# CMU's WebKB, with the ten splits of Pei et al. (2020): split.index=0 to 9.
_target_: pgnn.datasets.Heterophilous
graph: wisconsin
data_dir: ${data_dir}
metric: acc
scale: none
