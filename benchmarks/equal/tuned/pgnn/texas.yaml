format: 1
kind: tuned
source: pgnn tune trainer.max_epochs=1000 trainer.min_epochs=0 selection.keep=metric selection.stop=either selection.patience=100
  selection.penalised=False model=pgnn dataset=texas recipe=none
search:
  metric: val_acc
  labels: val
  score: 92.09
  start_score: 63.28
  trials: 20
  pruned: 12
  failed: 0
  finalists: 0
  seeds: [2000000000]
  minutes: 3.9
  split: public 0 to 2
  split_hash: 38cbd07299efdf6f
  inherited: []
  keys: [model.w0, model.norm, model.weight_form, model.use_b, model.lambda_form, model.hidden_channels, model.num_layers,
    model.alpha, model.order, model.b_gain, model.dropout, model.input_dropout, model.output_dropout, optimizer.groups.layers.weight_decay,
    optimizer.lr, optimizer.weight_decay]
  space:
    model.w0: [restart, learned]
    model.norm: [none, auto]
    model.weight_form: [fixed, full]
    model.use_b: [false]
    model.lambda_form: [fixed]
    model.hidden_channels: [32, 64]
    model.num_layers: [2, 4, 8]
    model.alpha: {low: 0.05, high: 0.6, log: true}
    model.order: [1, 2]
    model.b_gain: [0.0, 1.5, 3.0]
    model.dropout: {step: 0.1, low: 0.0, high: 0.5}
    model.input_dropout: [0.0, 0.5]
    model.output_dropout: {step: 0.2, low: 0.0, high: 0.6}
    optimizer.groups.layers.weight_decay: {low: 1.0e-05, high: 0.1, log: true}
    optimizer.lr: {low: 0.001, high: 0.05, log: true}
    optimizer.weight_decay: {low: 1.0e-05, high: 0.01, log: true}
  importance: {model.alpha: 0.16, model.input_dropout: 0.16, model.order: 0.16, model.output_dropout: 0.13, optimizer.weight_decay: 0.08,
    model.b_gain: 0.08, model.weight_form: 0.05, model.dropout: 0.04, optimizer.lr: 0.04, optimizer.groups.layers.weight_decay: 0.03,
    model.num_layers: 0.03, model.hidden_channels: 0.02, model.w0: 0.01, model.use_b: 0.0, model.norm: 0.0, model.lambda_form: 0.0}
  at_cap: false
model: {hidden_channels: 64, num_layers: 2, alpha: 0.1861, order: 2, w0: learned, norm: none, weight_form: full,
  true_j0: false, lambda_form: fixed, lambda_init: 1.4142, lambda_range: 1.25, t: 0.002, laplacian: normalised,
  b_gain: 1.5, b_directions: 16, b_hops: 1, use_b: false, z_radius: 0.5, b_rank: null, sqrt_degree: 6, dropout: 0.4,
  input_dropout: 0.5, output_dropout: 0.6, batch_norm: false}
objective: {_target_: pgnn.training.Supervised, label_smoothing: 0.0}
features: {row_length: null, batch_norm: false, neighbour_labels: false, known_labels: 0.0}
augment: {drop_edge: 0.0, drop_node: 0.0}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.006082
  weight_decay: 0.002196
  groups:
    layers: {match: layers.*, lr: 0.01, weight_decay: 0.01573}
    separation: {match: separation.*, lr: 0.01, weight_decay: 0.01}
selection: {keep: metric, stop: either, patience: 100, penalised: false, threshold: auto}
trainer: {max_epochs: 1000, min_epochs: 0}
