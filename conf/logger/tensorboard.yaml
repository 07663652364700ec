# Needs the `tensorboard` extra. View with `tensorboard --logdir outputs/runs`.
_target_: pytorch_lightning.loggers.TensorBoardLogger
name: ""
version: tensorboard
default_hp_metric: false
