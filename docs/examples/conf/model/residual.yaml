# @package _global_
model:
  _target_: residual.Residual
  width: 64
optimizer:
  lr: 0.02
trainer:
  max_epochs: 200
