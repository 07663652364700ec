# @package _global_
# Which model suits a graph, and does the graph help? Add the dataset's settings to the command.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: majority,label_propagation,boosted_trees,mlp,gcn_star,pgnn
      seed: range(3)
