model.num_layers: {low: 1, high: 8}
model.epsilon: {low: 0.1, high: 1.0, step: 0.1}
model.dropout: [0.4, 0.5, 0.6]
optimizer.lr: {low: 2e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
