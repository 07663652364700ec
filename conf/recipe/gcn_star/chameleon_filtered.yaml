format: 1
kind: published
source: "Luo et al. (2024): github.com/LUOyk1999/tunedGNN, medium_graph"
model: {num_layers: 5, hidden_channels: 512, dropout: 0.2, norm: none, residual: false, pre_linear: false}
optimizer: {lr: 0.005, weight_decay: 0.001}
selection: {keep: metric, stop: never}
trainer: {max_epochs: 200}
