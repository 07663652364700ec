# From single runs on the validation nodes of three splits of Chameleon and of Squirrel.
model: {w0: learned, hidden_channels: 64, num_layers: 4, norm: layer, alpha: 0.1, order: 2, input_dropout: 0.0, dropout: 0.7, output_dropout: 0.5}
optimizer:
  weight_decay: 1e-3
  groups:
    layers: {match: "layers.*.theta*", weight_decay: 0.0, prior_labels: 20.0}
selection: {stop: metric, patience: 60}
trainer: {max_epochs: 300}
