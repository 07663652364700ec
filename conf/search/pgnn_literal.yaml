model.alpha: {low: 0.1, high: 1.0}
model.lambda_init: {low: 0.7, high: 1.6}
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
