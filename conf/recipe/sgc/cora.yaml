format: 1
kind: published
source: "Wu et al. (2019): github.com/Tiiiger/SGC"
model:
  hops: 2
optimizer:
  lr: 0.2
  weight_decay: 1.3027e-5
selection:
  keep: last
  stop: never
trainer:
  max_epochs: 100
