# @package _global_
# Veličković et al. (2019).
defaults:
  - override /objective: infomax

model:
  _target_: pgnn.models.DGI
  hidden_channels: 512

optimizer:
  lr: 0.001
  weight_decay: 0.0

selection:
  keep: train_loss
  stop: train_loss
  patience: 20

trainer:
  max_epochs: 10000
