format: 1
kind: published
source: "He et al. (2022): github.com/ivam-he/ChebNetII"
model: {filter_dropout: 0.8}
optimizer:
  lr: 0.01
  weight_decay: 0.0005
  groups:
    filter: {lr: 0.001, weight_decay: 0.05}
selection: {keep: loss, stop: trend, patience: 200}
trainer: {max_epochs: 1000}
