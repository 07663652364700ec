model.hidden_channels: [16, 32, 64]
model.order: [1, 2, 3]
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
