format: 1
kind: published
source: "Rong et al. (2020), with all edges kept: github.com/DropEdge/DropEdge"
model:
  hidden_channels: 128
  num_layers: 4
  dropout: 0.8
  operator: random_walk
  self_weight: false
optimizer:
  lr: 0.001
  weight_decay: 5e-4
selection:
  keep: loss
  stop: never
trainer:
  max_epochs: 400
