# Every term of Eq. 10 stays on.
model.num_layers: [4, 8, 16, 32]
model.hidden_channels: [32, 64, 128]
model.alpha: {low: 0.05, high: 0.5, log: true}
model.order: [2, 3, 4]
model.lambda_init: {low: 0.7, high: 1.6}
model.t: {low: 1e-4, high: 2e-2, log: true}
model.lambda_form: [node, scalar]
model.z_radius: {low: 0.2, high: 1.0}
model.weight_form: [full, diagonal]
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
model.output_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.weight_decay: {low: 1e-4, high: 2e-3, log: true}
optimizer.groups.layers.weight_decay: {low: 1e-4, high: 1e-1, log: true}
