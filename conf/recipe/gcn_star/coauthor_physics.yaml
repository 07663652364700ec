format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 2, hidden_channels: 64, dropout: 0.3, norm: layer, residual: true, pre_linear: false}
optimizer: {lr: 0.001, weight_decay: 0.0005}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 1500}
