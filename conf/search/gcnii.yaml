model.hidden_channels: [64, 128, 256]
model.num_layers: [8, 16, 32, 64]
model.alpha: {low: 0.05, high: 0.5, log: true}
model.theta: {low: 0.2, high: 1.5}
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
optimizer.groups.layers.weight_decay: {low: 1e-4, high: 1e-1, log: true}
