format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=mlp dataset=chameleon_filtered recipe=none
search:
  metric: val_acc
  labels: val
  score: 43.37
  start_score: 41.02
  trials: 20
  pruned: 13
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 0.5
  split: public 0 to 2
  split_hash: 0d5653a4e547063f
  inherited: []
  keys: [model.hidden_channels, model.num_layers, model.dropout, model.input_dropout, optimizer.lr, optimizer.weight_decay]
  space:
    model.hidden_channels: [32, 64, 128, 256]
    model.num_layers: [2, 3]
    model.dropout: {step: 0.1, low: 0.0, high: 0.8}
    model.input_dropout: {step: 0.1, low: 0.0, high: 0.8}
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {optimizer.lr: 0.61, optimizer.weight_decay: 0.28, model.dropout: 0.04, model.hidden_channels: 0.04,
    model.input_dropout: 0.03, model.num_layers: 0.01}
  at_cap: false
model: {hidden_channels: 32, num_layers: 3, dropout: 0.0, input_dropout: 0.8}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.01522
  weight_decay: 0.001346
  groups: {}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
