# @package _global_
# PGNN without B, and with Λ and W fixed: fully fused, for speed.
model:
  _target_: pgnn.models.PGNNLite
  hidden_channels: 64
  num_layers: 8
  alpha: 0.1
  order: 3
  lambda_init: 1.4142
  t: 0.002
  dropout: 0.5
  input_dropout: null  # null follows dropout
  output_dropout: null
  batch_norm: false  # on the features and on the last state

trainer:
  max_epochs: 1500
