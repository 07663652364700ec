model.filter_dropout: [0.0, 0.5, 0.8]
optimizer.groups.filter.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.groups.filter.weight_decay: [0.0, 5e-4, 0.05]
optimizer.lr: {low: 2e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
