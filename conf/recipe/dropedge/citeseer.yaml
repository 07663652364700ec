format: 1
kind: published
source: "Rong et al. (2020), GCN backbone: github.com/DropEdge/DropEdge"
model:
  hidden_channels: 128
  dropout: 0.3
  operator: symmetric
  self_weight: false
augment:
  drop_edge: 0.8
optimizer:
  lr: 0.01
  weight_decay: 5e-4
selection:
  keep: loss
  stop: never
trainer:
  max_epochs: 400
