format: 1
kind: published
source: "Bo et al. (2021), as quoted by others: not checked against the paper"
model: {num_layers: 4, hidden_channels: 16, epsilon: 0.3, dropout: 0.6}
optimizer: {lr: 0.01, weight_decay: 0.001}
selection: {keep: loss, stop: loss, patience: 200}
trainer: {max_epochs: 500}
