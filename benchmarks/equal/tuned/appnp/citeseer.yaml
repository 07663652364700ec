format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=appnp dataset=citeseer recipe=none
search:
  metric: val_acc
  labels: val
  score: 74.2
  start_score: 73.8
  trials: 20
  pruned: 6
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 1.7
  split: public 0
  split_hash: 5cbb073f6938d5e8
  inherited: []
  keys: [model.hidden_channels, model.hops, model.alpha, model.dropout, model.input_dropout, optimizer.lr, optimizer.weight_decay]
  space:
    model.hidden_channels: [32, 64, 128]
    model.hops: [5, 10, 20]
    model.alpha: {low: 0.05, high: 0.5, log: true}
    model.dropout: {step: 0.1, low: 0.0, high: 0.8}
    model.input_dropout: {step: 0.1, low: 0.0, high: 0.8}
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {model.alpha: 0.74, optimizer.weight_decay: 0.2, model.dropout: 0.03, optimizer.lr: 0.01, model.input_dropout: 0.01,
    model.hidden_channels: 0.01, model.hops: 0.0}
  at_cap: false
model: {hidden_channels: 64, num_layers: 2, hops: 20, alpha: 0.1369, dropout: 0.8, input_dropout: 0.8}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.004482
  weight_decay: 0.002372
  groups: {}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
