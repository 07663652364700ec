format: 1
kind: published
source: "Rong et al. (2020), with all edges kept: github.com/DropEdge/DropEdge"
model:
  hidden_channels: 128
  num_layers: 8
  dropout: 0.8
  operator: symmetric
  self_weight: false
optimizer:
  lr: 0.001
  weight_decay: 0.005
selection:
  keep: loss
  stop: never
trainer:
  max_epochs: 400
