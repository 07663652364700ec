model.hidden_channels: [64, 128]
model.alpha: {low: 0.02, high: 0.3, log: true}
model.smoothing: {low: 0.01, high: 10.0, log: true}
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
optimizer.groups.flux.lr: {low: 1e-6, high: 1e-2, log: true}
