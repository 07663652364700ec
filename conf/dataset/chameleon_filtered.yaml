# Rozemberczki et al. (2021), filtered by Platonov et al. (2023). Ten splits: split.index=0 to 9.
_target_: pgnn.datasets.Heterophilous
graph: chameleon_filtered
data_dir: ${data_dir}
metric: acc
scale: none
