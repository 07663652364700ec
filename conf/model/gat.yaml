# @package _global_
# Veličković et al. (2018).
model:
  _target_: pgnn.models.GAT
  hidden_channels: 8
  num_layers: 2
  heads: 8
  output_heads: 1
  dropout: 0.6
  input_dropout: null  # null follows dropout
  attention_dropout: 0.6
  value_dropout: 0.6

optimizer:
  lr: 0.005
