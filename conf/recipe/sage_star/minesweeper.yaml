format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 15, hidden_channels: 64, dropout: 0.2, norm: batch, residual: true, pre_linear: false}
optimizer: {lr: 0.01, weight_decay: 0.0}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 2000}
