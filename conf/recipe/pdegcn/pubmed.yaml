format: 1
kind: published
source: "A derivative of Eliasof et al. (2021): github.com/Maruko1337/advectionPDEGCN. It fixes no depth; ours was chosen on the validation nodes of CiteSeer"
model:
  hidden_channels: 256
  num_layers: 32
  step_size: 0.7
  dropout: 0.7
optimizer:
  lr: 0.03
  weight_decay: 1e-4
  groups:
    layers: {lr: 3e-5}
selection:
  keep: metric
  stop: never
trainer:
  max_epochs: 2000
