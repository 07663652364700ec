format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=sgformer dataset=citeseer recipe=none
search:
  metric: val_acc
  labels: val
  score: 66.2
  start_score: 64.6
  trials: 20
  pruned: 14
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 17.6
  split: public 0
  split_hash: 5cbb073f6938d5e8
  inherited: []
  keys: [model.hidden_channels, model.trans_num_heads, model.trans_dropout, model.gnn_dropout]
  space:
    model.hidden_channels: [16, 32, 64, 128]
    model.trans_num_heads: [1, 2, 4, 8]
    model.trans_dropout: {step: 0.1, low: 0.0, high: 0.8}
    model.gnn_dropout: {step: 0.1, low: 0.0, high: 0.8}
  importance: {}
  at_cap: false
model: {hidden_channels: 128, trans_num_layers: 1, trans_num_heads: 8, trans_dropout: 0.7, gnn_num_layers: 2, gnn_dropout: 0.7,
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
