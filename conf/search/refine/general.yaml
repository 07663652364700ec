# PGNN's general form, for a search that starts from its default recipe.
model.hidden_channels: [32, 64]
model.num_layers: {low: 2, high: 12}
model.norm: [none, batch, layer]
model.alpha: {low: 0.05, high: 0.8, log: true}
model.input_dropout: [0.0, 0.2, 0.5]
model.dropout: [0.0, 0.2, 0.5]
optimizer.lr: {low: 3e-3, high: 3e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
optimizer.groups.layers.prior_labels: {low: 3.0, high: 300.0, log: true}
