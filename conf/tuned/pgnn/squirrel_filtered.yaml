format: 1
kind: tuned
source: pgnn tune model=pgnn dataset=squirrel_filtered recipe=conf/search/start/general.yaml
search:
  metric: val_acc
  labels: val
  score: 45.52
  start_score: 44.78
  trials: 24
  pruned: 15
  finalists: 3
  seeds:
  - 2000000001
  minutes: 41.6
  split: public 0 to 2
  split_hash: 97bbb83bf36af4ab
  keys:
  - model.hidden_channels
  - model.num_layers
  - model.norm
  - model.alpha
  - model.input_dropout
  - model.dropout
  - optimizer.lr
  - optimizer.weight_decay
  - optimizer.groups.layers.prior_labels
  importance:
    model.num_layers: 0.49
    optimizer.groups.layers.prior_labels: 0.17
    optimizer.lr: 0.1
    model.input_dropout: 0.06
    model.hidden_channels: 0.05
    model.alpha: 0.05
    model.norm: 0.04
    optimizer.weight_decay: 0.03
    model.dropout: 0.02
  at_cap: false
model:
  hidden_channels: 128
  num_layers: 5
  alpha: 0.01187
  order: 2
  w0: learned
  norm: none
  weight_form: full
  true_j0: false
  lambda_form: node
  lambda_init: 1.4142
  lambda_range: 1.25
  t: 0.002
  laplacian: normalised
  use_b: true
  z_radius: 0.5
  b_rank: null
  sqrt_degree: 6
  dropout: 0.7
  input_dropout: 0.5
  output_dropout: 0.5
  batch_norm: false
objective:
  _target_: pgnn.training.Supervised
features:
  row_length: null
  batch_norm: false
  neighbour_labels: false
augment:
  drop_edge: 0.0
  drop_node: 0.0
optimizer:
  _target_: torch.optim.Adam
  lr: 0.003478
  weight_decay: 0.001195
  groups:
    layers:
      match: layers.*.theta*
      lr: 0.01
      weight_decay: 0.0
      prior_labels: 40.77
    separation:
      match: separation.*
      lr: 0.01
      weight_decay: 0.01
selection:
  keep: metric
  stop: metric
  patience: 60
  penalised: false
  threshold: auto
trainer:
  max_epochs: 300
  min_epochs: 0
