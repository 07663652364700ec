format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=gprgnn dataset=wisconsin recipe=none
search:
  metric: val_acc
  labels: val
  score: 88.33
  start_score: 76.25
  trials: 20
  pruned: 13
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 1.1
  split: public 0 to 2
  split_hash: 71826346a712f041
  inherited: []
  keys: [model.alpha, model.filter_dropout, optimizer.lr, optimizer.weight_decay]
  space:
    model.alpha: {low: 0.1, high: 1.0}
    model.filter_dropout: [0.0, 0.5, 0.7]
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {optimizer.lr: 0.53, optimizer.weight_decay: 0.43, model.alpha: 0.03, model.filter_dropout: 0.02}
  at_cap: false
model: {hidden_channels: 64, hops: 10, alpha: 0.6107, dropout: 0.5, filter_dropout: 0.0}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.0175
  weight_decay: 0.002907
  groups:
    filter: {match: gamma, weight_decay: 0.0}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
