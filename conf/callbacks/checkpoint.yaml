# A Lightning checkpoint, in the run's folder.
checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  monitor: val_loss
  mode: min
  save_last: false
