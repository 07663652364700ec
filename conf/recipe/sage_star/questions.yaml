format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 6, hidden_channels: 512, dropout: 0.2, norm: layer, residual: false, pre_linear: true}
optimizer: {lr: 3.0e-05, weight_decay: 0.0}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 1500}
