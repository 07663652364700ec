# Where the search began. These were chosen on the spare nodes, by single runs.
search: {labels: spare, split: public 0}
model: {hidden_channels: 16, num_layers: 6, alpha: 0.2, order: 2, lambda_range: 1.06, z_radius: 0.2, input_dropout: 0.2, dropout: 0.2, output_dropout: 0.5}
objective: {_target_: pgnn.training.Consistency, views: 2, weight: 1.3, warmup_epochs: 50, temperature: 0.1, confidence: 0.5, balance: 0.25}
features: {row_length: 0.1968, batch_norm: true}
augment: {drop_node: 0.5}
optimizer: {lr: 0.05, weight_decay: 0.01, groups: {layers: {weight_decay: 0.08}}}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 180, gradient_clip_val: 0.1}
