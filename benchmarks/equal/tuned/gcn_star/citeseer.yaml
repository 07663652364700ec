format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=gcn_star dataset=citeseer recipe=none
search:
  metric: val_acc
  labels: val
  score: 70.4
  start_score: 61.8
  trials: 20
  pruned: 10
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 3.5
  split: public 0
  split_hash: 5cbb073f6938d5e8
  inherited: []
  keys: [model.hidden_channels, model.num_layers, model.norm, model.residual, model.dropout, optimizer.lr, optimizer.weight_decay]
  space:
    model.hidden_channels: [64, 256]
    model.num_layers: {step: 1, low: 1, high: 10}
    model.norm: [batch, layer, none]
    model.residual: [true, false]
    model.dropout: [0.2, 0.3, 0.5, 0.7]
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {}
  at_cap: false
model: {conv: gcn, hidden_channels: 256, num_layers: 2, norm: layer, residual: true, pre_linear: false, dropout: 0.3}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.009238
  weight_decay: 0.001322
  groups: {}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
