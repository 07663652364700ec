# @package _global_
# Feng et al. (2020).
defaults:
  - override /objective: consistency

model:
  _target_: pgnn.models.GRAND
  hidden_channels: 32
  hops: 4
  drop_node: 0.5
  dropout: 0.5
  input_dropout: 0.0
  batch_norm: false

selection:
  patience: 200

trainer:
  max_epochs: 5000
