# PGNN's starting settings, as far as APPNP has them.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, hops: 8, alpha: 0.1, input_dropout: 0.2, dropout: 0.2}
features: {row_length: 0.2552}
augment: {drop_node: 0.7}
optimizer: {lr: 0.03, weight_decay: 5e-4}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 400}
