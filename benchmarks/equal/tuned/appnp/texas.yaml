format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=appnp dataset=texas recipe=none
search:
  metric: val_acc
  labels: val
  score: 72.32
  start_score: 61.02
  trials: 20
  pruned: 9
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 1.2
  split: public 0 to 2
  split_hash: 38cbd07299efdf6f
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
  importance: {model.alpha: 0.33, optimizer.weight_decay: 0.32, optimizer.lr: 0.19, model.dropout: 0.11, model.input_dropout: 0.03,
    model.hidden_channels: 0.01, model.hops: 0.01}
  at_cap: false
model: {hidden_channels: 128, num_layers: 2, hops: 10, alpha: 0.3387, dropout: 0.5, input_dropout: 0.5}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.04297
  weight_decay: 0.00922
  groups: {}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
