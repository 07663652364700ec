# PGNN's starting settings, as far as APPNP has them.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, hops: 6, alpha: 0.15, input_dropout: 0.3, dropout: 0.4}
features: {row_length: 0.1802}
augment: {drop_node: 0.25}
optimizer: {lr: 0.03, weight_decay: 9e-4}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 200}
