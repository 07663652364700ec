# @package _global_
# What ./multirun.sh runs by default.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: pgnn,gcn
      dataset: cora
      seed: range(3)
