# @package _global_
# Chien et al. (2021).
model:
  _target_: pgnn.models.GPRGNN
  hidden_channels: 64
  hops: 10
  alpha: 0.1
  dropout: 0.5
  filter_dropout: 0.5

optimizer:
  groups:
    filter: {match: gamma, weight_decay: 0.0}
