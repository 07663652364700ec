# @package _global_
# Chen et al. (2022).
model:
  _target_: pgnn.models.GIND
  hidden_channels: 128
  alpha: 0.145
  max_steps: 32
  gradient_steps: 4
  tolerance: 0.001
  smoothing: 0.02
  dropout: 0.5
  input_dropout: null  # null follows dropout

optimizer:
  weight_decay: 1e-5
  groups:
    flux: {match: "flux_*", lr: 5e-5, weight_decay: 1e-5}

trainer:
  max_epochs: 500
