format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=sgformer dataset=cora recipe=none
search:
  metric: val_acc
  labels: val
  score: 73.2
  start_score: 69.4
  trials: 20
  pruned: 11
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 16.5
  split: public 0
  split_hash: ca7c07aaa0ab10dd
  inherited: []
  keys: [model.hidden_channels, model.trans_num_heads, model.trans_dropout, model.gnn_dropout]
  space:
    model.hidden_channels: [16, 32, 64, 128]
    model.trans_num_heads: [1, 2, 4, 8]
    model.trans_dropout: {step: 0.1, low: 0.0, high: 0.8}
    model.gnn_dropout: {step: 0.1, low: 0.0, high: 0.8}
  importance: {}
  at_cap: false
model: {hidden_channels: 128, trans_num_layers: 1, trans_num_heads: 2, trans_dropout: 0.6, gnn_num_layers: 2, gnn_dropout: 0.8,
  graph_weight: 0.8}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.01
  weight_decay: 0.0005
  groups: {}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
