# @package _global_
# Eliasof et al. (2021). dynamics=mixed adds the wave term.
model:
  _target_: pgnn.models.PDEGCN
  hidden_channels: 64
  num_layers: 8
  step_size: 0.9
  dynamics: diffusion
  dropout: 0.6
  input_dropout: null  # null follows dropout

optimizer:
  groups:
    layers: {match: "layers", lr: 5e-5, weight_decay: 0.0}

trainer:
  max_epochs: 2000
