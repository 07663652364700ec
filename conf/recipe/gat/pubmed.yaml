format: 1
kind: published
source: "Veličković et al. (2018): github.com/PetarV-/GAT, and github.com/PetarV-/GAT/issues/12 for the selection"
model:
  output_heads: 8
optimizer:
  lr: 0.01
  weight_decay: 0.001
selection:
  keep: loss
  stop: either
  patience: 100
trainer:
  max_epochs: 100000
