# PGNN's general form, for a search that starts from its default recipe or from start/general.yaml.
model.hidden_channels: [32, 64, 128]
model.num_layers: {low: 2, high: 8}
model.norm: [none, batch, layer]
model.alpha: {low: 0.01, high: 0.8, log: true}
model.input_dropout: [0.0, 0.2, 0.5]
model.dropout: [0.2, 0.5, 0.7]
optimizer.lr: {low: 3e-3, high: 3e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
optimizer.groups.layers.prior_labels: {low: 3.0, high: 300.0, log: true}
