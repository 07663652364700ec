# @package _global_
# Graphs in which neighbours tend to differ, on their ten stored splits.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: mlp,gcn,pgnn
      dataset: minesweeper,squirrel_filtered
      split.index: range(10)
