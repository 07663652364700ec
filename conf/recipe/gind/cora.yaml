format: 1
kind: published
source: "Chen et al. (2022), for split=geom-gcn: github.com/7qchen/GIND"
model:
  alpha: 0.145
  max_steps: 32
  gradient_steps: 4
  smoothing: 0.0208
  dropout: 0.8
optimizer:
  lr: 0.0455
  weight_decay: 1e-5
  groups:
    flux: {lr: 4.85e-6, weight_decay: 1e-5}
selection:
  keep: metric
  stop: metric
  patience: 100
trainer:
  max_epochs: 500
