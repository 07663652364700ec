# @package _global_
# Wu et al. (2019).
model:
  _target_: pgnn.models.SGC
  hops: 2

optimizer:
  lr: 0.2
  weight_decay: 2e-5
