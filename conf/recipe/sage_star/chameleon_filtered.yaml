format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 4, hidden_channels: 256, dropout: 0.7, norm: batch, residual: true, pre_linear: false}
optimizer: {lr: 0.01, weight_decay: 0.001}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 200}
