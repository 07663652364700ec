# Where the search began. These were chosen on the spare nodes, by single runs.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, num_layers: 8, alpha: 0.1, order: 2, lambda_range: 1.06, z_radius: 0.2, input_dropout: 0.3, dropout: 0.1, output_dropout: 0.3}
objective: {_target_: pgnn.training.Consistency, views: 2, weight: 1.0, warmup_epochs: 50, temperature: 0.25}
features: {row_length: 0.2552}
augment: {drop_node: 0.5}
optimizer: {lr: 0.03, weight_decay: 5e-4, groups: {layers: {weight_decay: 0.08}}}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 400}
