# Where the search began. These were chosen on the spare nodes, by single runs.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, num_layers: 6, alpha: 0.12, order: 2, lambda_range: 1.06, z_radius: 0.2, input_dropout: 0.1, dropout: 0.2, output_dropout: 0.1}
objective: {_target_: pgnn.training.Consistency, views: 2, weight: 3.0, temperature: 0.4, warmup_epochs: 100, balance: 4.0, balance_above: 1.5}
features: {row_length: 0.1802}
augment: {drop_node: 0.25, drop_edge: 0.3}
optimizer: {lr: 0.05, weight_decay: 1.2e-3, groups: {layers: {weight_decay: 0.08}}}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 300}
