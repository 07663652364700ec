format: 1
kind: published
source: "Veličković et al. (2019): github.com/PetarV-/DGI"
model:
  hidden_channels: 256
