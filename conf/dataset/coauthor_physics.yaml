# Microsoft Academic Graph and Shchur et al. (2018), with the split of Luo et al. (2024).
_target_: pgnn.datasets.Shchur
graph: coauthor_physics
data_dir: ${data_dir}
metric: acc
scale: rows
