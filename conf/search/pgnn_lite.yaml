# The settings that pgnn_lite shares with pgnn. Its epochs cost a quarter as much, so search them here.
model.num_layers: [4, 8, 16]
model.hidden_channels: [32, 64]
model.alpha: {low: 0.05, high: 0.4, log: true}
model.dropout: {low: 0.0, high: 0.7, step: 0.1}
model.input_dropout: {low: 0.2, high: 0.8, step: 0.1}
model.output_dropout: {low: 0.2, high: 0.8, step: 0.1}
optimizer.lr: {low: 0.02, high: 0.08, log: true}
optimizer.weight_decay: {low: 2e-4, high: 5e-3, log: true}
