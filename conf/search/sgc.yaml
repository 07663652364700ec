model.hops: [1, 2, 3, 4]
optimizer.lr: {low: 1e-2, high: 0.5, log: true}
optimizer.weight_decay: {low: 1e-7, high: 1e-3, log: true}
