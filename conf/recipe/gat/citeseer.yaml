format: 1
kind: published
source: "Veličković et al. (2018): github.com/PetarV-/GAT, and github.com/PetarV-/GAT/issues/14 for the selection"
model:
  output_heads: 1
optimizer:
  lr: 0.005
  weight_decay: 5e-4
selection:
  keep: metric
  stop: metric
  patience: 100
trainer:
  max_epochs: 100000
