# From optimizer.lr down to eta_min, along half a cosine.
_target_: torch.optim.lr_scheduler.CosineAnnealingLR
T_max: ${trainer.max_epochs}
eta_min: 0.0
