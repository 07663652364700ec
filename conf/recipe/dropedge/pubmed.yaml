format: 1
kind: published
source: "Rong et al. (2020), GCN backbone: github.com/DropEdge/DropEdge"
model:
  hidden_channels: 128
  dropout: 0.5
  operator: random_walk
  self_weight: true
augment:
  drop_edge: 0.3
optimizer:
  lr: 0.003
  weight_decay: 0.005
selection:
  keep: loss
  stop: never
trainer:
  max_epochs: 400
