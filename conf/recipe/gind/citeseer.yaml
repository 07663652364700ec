format: 1
kind: published
source: "Chen et al. (2022), for split=geom-gcn: github.com/7qchen/GIND"
model:
  alpha: 0.096
  max_steps: 32
  gradient_steps: 4
  smoothing: 6.9
  dropout: 0.6
optimizer:
  lr: 0.0223
  weight_decay: 1e-5
  groups:
    flux: {lr: 1.66e-4, weight_decay: 5e-6}
selection:
  keep: metric
  stop: metric
  patience: 100
trainer:
  max_epochs: 500
