format: 1
kind: tuned
source: pgnn tune model=pgnn dataset=chameleon_filtered recipe=conf/search/start/general.yaml
search:
  metric: val_acc
  labels: val
  score: 47.59
  start_score: 47.59
  trials: 30
  pruned: 25
  finalists: 3
  seeds:
  - 2000000001
  minutes: 6.4
  split: public 0 to 4
  split_hash: 0d5653a4e547063f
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
    optimizer.weight_decay: 0.4
    model.num_layers: 0.31
    model.alpha: 0.13
    optimizer.lr: 0.05
    optimizer.groups.layers.prior_labels: 0.05
    model.input_dropout: 0.02
    model.hidden_channels: 0.02
    model.dropout: 0.01
    model.norm: 0.0
  at_cap: false
model:
  hidden_channels: 128
  num_layers: 4
  alpha: 0.09477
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
  dropout: 0.2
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
  lr: 0.007682
  weight_decay: 0.002354
  groups:
    layers:
      match: layers.*.theta*
      lr: 0.01
      weight_decay: 0.0
      prior_labels: 26.35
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
