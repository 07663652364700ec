# What consistency training changes, for a search that starts from PGNN's supervised recipe.
objective.weight: {low: 0.5, high: 2.0, log: true}
objective.temperature: {low: 0.1, high: 0.6, step: 0.1}
objective.warmup_epochs: [0, 100]
augment.drop_node: [0.0, 0.25, 0.5]
model.batch_norm: [false, true]
model.dropout: {low: 0.0, high: 0.4, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.7, step: 0.1}
model.output_dropout: {low: 0.1, high: 0.8, step: 0.1}
optimizer.lr: {low: 0.015, high: 0.1, log: true}
optimizer.weight_decay: {low: 2e-4, high: 1.5e-3, log: true}
