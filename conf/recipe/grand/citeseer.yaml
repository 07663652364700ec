format: 1
kind: published
source: "Feng et al. (2020): github.com/THUDM/GRAND"
model:
  hops: 2
  drop_node: 0.5
  input_dropout: 0.0
  dropout: 0.2
  batch_norm: false
objective:
  _target_: pgnn.training.Consistency
  views: 2
  weight: 0.7
  temperature: 0.3
optimizer:
  lr: 0.01
  weight_decay: 5e-4
selection:
  keep: loss
  stop: either
  patience: 200
trainer:
  max_epochs: 5000
