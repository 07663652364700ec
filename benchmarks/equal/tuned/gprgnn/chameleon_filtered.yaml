format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=gprgnn dataset=chameleon_filtered recipe=none
search:
  metric: val_acc
  labels: val
  score: 44.65
  start_score: 42.26
  trials: 20
  pruned: 13
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 1.1
  split: public 0 to 2
  split_hash: 0d5653a4e547063f
  inherited: []
  keys: [model.alpha, model.filter_dropout, optimizer.lr, optimizer.weight_decay]
  space:
    model.alpha: {low: 0.1, high: 1.0}
    model.filter_dropout: [0.0, 0.5, 0.7]
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {}
  at_cap: false
model: {hidden_channels: 64, hops: 10, alpha: 0.9801, dropout: 0.5, filter_dropout: 0.5}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.004032
  weight_decay: 0.002398
  groups:
    filter: {match: gamma, weight_decay: 0.0}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
