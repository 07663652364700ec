# @package _global_
# Bo et al. (2021).
model:
  _target_: pgnn.models.FAGCN
  hidden_channels: 32
  num_layers: 2
  epsilon: 0.3
  dropout: 0.5

optimizer:
  weight_decay: 5e-5

trainer:
  max_epochs: 500
