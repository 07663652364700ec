format: 1
kind: published
source: "Feng et al. (2020): github.com/THUDM/GRAND"
model:
  hops: 8
  drop_node: 0.5
  input_dropout: 0.5
  dropout: 0.5
  batch_norm: false
objective:
  _target_: pgnn.training.Consistency
  views: 4
  weight: 1.0
  temperature: 0.5
optimizer:
  lr: 0.01
  weight_decay: 5e-4
selection:
  keep: loss
  stop: either
  patience: 200
trainer:
  max_epochs: 5000
