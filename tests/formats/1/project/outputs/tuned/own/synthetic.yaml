format: 1
kind: tuned
source: pgnn tune model=own dataset=synthetic dataset.num_nodes=100 dataset.num_features=12
  dataset.num_classes=3 dataset.scale=none trainer=cpu trainer.max_epochs=20
search:
  metric: val_acc
  score: 68.18
  start_score: 68.18
  trials: 3
  pruned: 0
  seeds:
  - 2000000000
  minutes: 0.5
  split: public 0
  keys:
  - optimizer.lr
  - optimizer.weight_decay
model: {}
objective:
  _target_: pgnn.training.Supervised
augment:
  drop_edge: 0.0
  drop_node: 0.0
optimizer:
  _target_: torch.optim.Adam
  lr: 0.01
  weight_decay: 0.0005
  groups: {}
selection:
  keep: metric
  stop: either
  patience: 100
  penalised: false
trainer:
  max_epochs: 20
  min_epochs: 0
