format: 1
kind: published
source: "Kipf and Welling (2017), Table 3: github.com/tkipf/gcn"
model:
  hidden_channels: 16
  order: 3
  dropout: 0.5
  bias: false
optimizer:
  lr: 0.01
  weight_decay: 0.0
  groups:
    first: {match: "layers.0.*", weight_decay: 5e-4}
selection:
  keep: last
  stop: trend
  patience: 10
  penalised: true
trainer:
  max_epochs: 200
