# @package _global_
# Rong et al. (2020), on a GCN. augment.drop_edge does the same for any model.
model:
  _target_: pgnn.models.GCN
  hidden_channels: 128
  num_layers: 2
  dropout: 0.5
  input_dropout: 0.0
  bias: true
  operator: symmetric
  self_weight: false
  init: fan_out

augment:
  drop_edge: 0.5
