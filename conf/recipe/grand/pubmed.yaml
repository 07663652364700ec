format: 1
kind: published
source: "Feng et al. (2020): github.com/THUDM/GRAND"
model:
  hops: 5
  drop_node: 0.5
  input_dropout: 0.6
  dropout: 0.8
  batch_norm: true
objective:
  _target_: pgnn.training.Consistency
  views: 4
  weight: 1.0
  temperature: 0.2
optimizer:
  lr: 0.2
  weight_decay: 5e-4
selection:
  keep: loss
  stop: either
  patience: 100
trainer:
  max_epochs: 5000
