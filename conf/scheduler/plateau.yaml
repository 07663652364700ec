# Lower the rate whenever the validation loss has stalled.
_target_: torch.optim.lr_scheduler.ReduceLROnPlateau
factor: 0.5
patience: 20
