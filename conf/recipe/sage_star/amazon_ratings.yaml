format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 9, hidden_channels: 512, dropout: 0.5, norm: batch, residual: true, pre_linear: false}
optimizer: {lr: 0.001, weight_decay: 0.0}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 2500}
