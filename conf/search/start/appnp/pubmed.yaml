# PGNN's starting settings, as far as APPNP has them.
search: {labels: spare, split: public 0}
model: {hidden_channels: 16, hops: 6, alpha: 0.15, input_dropout: 0.5, dropout: 0.5}
features: {row_length: 0.1968, batch_norm: true}
augment: {drop_node: 0.5}
optimizer: {lr: 0.03, weight_decay: 0.03}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 200}
