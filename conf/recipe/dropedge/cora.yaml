format: 1
kind: published
source: "Rong et al. (2020), GCN backbone: github.com/DropEdge/DropEdge"
model:
  hidden_channels: 128
  dropout: 0.8
  operator: symmetric
  self_weight: false
augment:
  drop_edge: 0.6
optimizer:
  lr: 0.007
  weight_decay: 1e-5
selection:
  keep: loss
  stop: never
trainer:
  max_epochs: 400
