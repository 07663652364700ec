# A learned W in each layer, in either form of PGNN, beside the settings that must suit it.
model.w0: [restart, learned]
model.weight_form: [full, diagonal]
model.hidden_channels: [32, 64]
model.num_layers: {low: 3, high: 10}
model.alpha: {low: 0.08, high: 0.4, log: true}
model.lambda_range: {low: 1.05, high: 1.5}
model.z_radius: {low: 0.1, high: 0.7}
model.dropout: {low: 0.0, high: 0.6, step: 0.2}
model.output_dropout: {low: 0.2, high: 0.8, step: 0.2}
augment.drop_node: [0.0, 0.25, 0.5]
optimizer.weight_decay: {low: 3e-4, high: 4e-3, log: true}
optimizer.groups.layers.lr: {low: 1e-3, high: 3e-2, log: true}
optimizer.groups.layers.weight_decay: {low: 1e-3, high: 0.3, log: true}
