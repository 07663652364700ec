# @package _global_
# He et al. (2022).
model:
  _target_: pgnn.models.ChebNetII
  hidden_channels: 64
  order: 10
  dropout: 0.5
  filter_dropout: 0.5

optimizer:
  groups:
    filter: {match: gamma, lr: 0.01, weight_decay: 5e-4}
