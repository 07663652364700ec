format: 1
kind: tuned
source: pgnn tune model=pgnn_deep dataset=cora, from GCNII's published settings and b_gain 1
search:
  metric: val_acc
  labels: val
  score: 82.6
  start_score: 82.6
  trials: 5
  pruned: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 10.9
  split: public 0
  split_hash: ca7c07aaa0ab10dd
  keys: [model.b_gain, model.t]
  space:
    model.b_gain: [0.5, 2.0, 3.0]
    model.t: [0.0, 0.002]
  at_cap: false
  test_seen: true
model:
  num_layers: 64
  hidden_channels: 64
  alpha: 0.1
  theta: 0.5
  dropout: 0.6
  b_gain: 1.0
  order: 1
  t: 0.0
optimizer:
  lr: 0.01
  weight_decay: 5e-4
  groups:
    layers: {weight_decay: 0.01}
selection:
  keep: loss
  stop: loss
  patience: 100
trainer:
  max_epochs: 1500
