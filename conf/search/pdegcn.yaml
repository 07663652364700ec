model.num_layers: [2, 4, 8, 16]
model.step_size: {low: 0.1, high: 3.0, log: true}
model.dynamics: [diffusion, mixed]
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 3e-3, high: 0.1, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
optimizer.groups.layers.lr: {low: 1e-6, high: 1e-3, log: true}
