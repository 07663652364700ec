# Where the search began: the recipe that validation chose, with what helped on the other graphs.
search: {labels: spare, split: public 0}
model: {hidden_channels: 32, num_layers: 6, alpha: 0.15, order: 2, lambda_range: 1.06, z_radius: 0.2, input_dropout: 0.3, dropout: 0.2, output_dropout: 0.4}
features: {row_length: 0.1802}
augment: {drop_node: 0.25}
optimizer: {lr: 0.03, weight_decay: 9e-4, groups: {layers: {weight_decay: 0.08}}}
scheduler: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${trainer.max_epochs}"}
selection: {keep: loss, stop: never}
trainer: {max_epochs: 200}
