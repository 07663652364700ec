# For APPNP: the settings that PGNN's single runs and searches chose among.
model.hidden_channels: [16, 32, 64]
model.hops: [4, 6, 8, 12]
model.alpha: {low: 0.05, high: 0.3}
model.input_dropout: {low: 0.0, high: 0.7, step: 0.1}
model.dropout: {low: 0.0, high: 0.7, step: 0.1}
augment.drop_node: [0.0, 0.25, 0.5, 0.7]
optimizer.lr: {low: 0.01, high: 0.07, log: true}
optimizer.weight_decay: {low: 2e-4, high: 4e-2, log: true}
