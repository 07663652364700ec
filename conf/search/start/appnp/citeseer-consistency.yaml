# PGNN's starting settings, as far as APPNP has them.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, hops: 6, alpha: 0.12, input_dropout: 0.1, dropout: 0.1}
objective: {_target_: pgnn.training.Consistency, views: 2, weight: 3.0, temperature: 0.4, warmup_epochs: 100, balance: 4.0, balance_above: 1.5}
features: {row_length: 0.1802}
augment: {drop_node: 0.25, drop_edge: 0.3}
optimizer: {lr: 0.05, weight_decay: 1.2e-3}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 300}
