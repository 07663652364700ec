format: 1
kind: published
source: "Chen et al. (2022), for split=geom-gcn: github.com/7qchen/GIND"
model:
  alpha: 0.148
  max_steps: 64
  gradient_steps: 5
  smoothing: 4.895
  dropout: 0.2
optimizer:
  lr: 0.0139
  weight_decay: 5e-6
  groups:
    flux: {lr: 8.04e-5, weight_decay: 1e-4}
selection:
  keep: metric
  stop: metric
  patience: 100
trainer:
  max_epochs: 500
