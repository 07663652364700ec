# @package _global_
# Chen et al. (2020).
model:
  _target_: pgnn.models.GCNII
  hidden_channels: 64
  num_layers: 16
  alpha: 0.1
  theta: 0.5
  dropout: 0.6
  input_dropout: null  # null follows dropout

optimizer:
  groups:
    layers: {match: "layers", weight_decay: 0.01}

trainer:
  max_epochs: 1500
