format: 1
kind: published
source: "Eliasof et al. (2021): github.com/eldadHaber/GraphNetworks, a development branch"
model:
  hidden_channels: 64
  num_layers: 16
  step_size: 2.0
  dropout: 0.6
optimizer:
  lr: 0.07
  weight_decay: 5e-4
  groups:
    layers: {lr: 5e-5}
selection:
  keep: metric
  stop: never
trainer:
  max_epochs: 2000
