# What Hydra's launchers see. Jobs are composed beforehand, and each is known here by its number.
defaults:
  - _self_
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

task: 0

hydra:
  job:
    name: pgnn
    chdir: false
  output_subdir: null
  sweep:
    subdir: .
