# @package _global_
# Lightning's DDP: each process trains on other parts of the graph.
defaults:
  - override /loader: partitions

trainer:
  accelerator: auto
  strategy: ddp_find_unused_parameters_true
  devices: 2  # on each machine
  num_nodes: 1
