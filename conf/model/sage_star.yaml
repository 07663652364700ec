# @package _global_
# Luo et al. (2024).
model:
  _target_: pgnn.models.Star
  conv: sage
  hidden_channels: 64
  num_layers: 3
  norm: batch  # batch, layer or none
  residual: true
  pre_linear: false
  dropout: 0.5

selection:
  stop: metric
