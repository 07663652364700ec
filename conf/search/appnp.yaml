model.hidden_channels: [32, 64, 128]
model.hops: [5, 10, 20]
model.alpha: {low: 0.05, high: 0.5, log: true}
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
