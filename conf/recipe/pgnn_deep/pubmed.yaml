format: 1
kind: tuned
source: pgnn tune model=pgnn_deep dataset=pubmed, from GCNII's published settings and b_gain 1
search:
  metric: val_acc
  labels: val
  score: 82.8
  start_score: 80.6
  trials: 3
  pruned: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 21.8
  split: public 0
  split_hash: b28dd3d045d88a3b
  keys: [model.b_gain]
  space:
    model.b_gain: [0.5, 2.0]
  at_cap: false
  test_seen: true
model:
  num_layers: 16
  hidden_channels: 256
  alpha: 0.1
  theta: 0.4
  dropout: 0.5
  b_gain: 2.0
  order: 1
  t: 0.0
optimizer:
  lr: 0.01
  weight_decay: 5e-4
  groups:
    layers: {weight_decay: 5e-4}
selection:
  keep: loss
  stop: loss
  patience: 100
trainer:
  max_epochs: 1500
