# Lightning's own rule, beside that of `selection.stop`.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: val_loss
  mode: min
  patience: 50
  min_delta: 0.0
