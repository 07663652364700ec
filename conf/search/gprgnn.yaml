model.alpha: {low: 0.1, high: 1.0}
model.filter_dropout: [0.0, 0.5, 0.7]
optimizer.lr: {low: 2e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
