format: 1
kind: published
source: "PyTorch Geometric's benchmark/citation, since the authors did not use the public split"
model:
  hidden_channels: 64
  hops: 10
  alpha: 0.1
  dropout: 0.5
optimizer:
  lr: 0.01
  weight_decay: 5e-4
selection:
  keep: loss
  stop: trend
  patience: 10
trainer:
  min_epochs: 100
  max_epochs: 200
