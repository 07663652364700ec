model.hidden_channels: [64, 256]
model.num_layers: {low: 1, high: 10}
model.norm: [batch, layer, none]
model.residual: [true, false]
model.dropout: [0.2, 0.3, 0.5, 0.7]
optimizer.lr: [0.001, 0.005, 0.01]
optimizer.weight_decay: [0.0, 5e-5, 5e-4]
