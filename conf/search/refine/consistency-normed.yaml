# Consistency training with model.batch_norm=true, which wants a higher rate and a stronger decay.
objective.weight: {low: 0.5, high: 2.0, log: true}
objective.temperature: {low: 0.1, high: 0.5, step: 0.1}
augment.drop_node: [0.25, 0.5]
model.dropout: {low: 0.0, high: 0.3, step: 0.1}
model.input_dropout: {low: 0.2, high: 0.7, step: 0.1}
model.output_dropout: {low: 0.3, high: 0.8, step: 0.1}
optimizer.lr: {low: 0.02, high: 0.2, log: true}
optimizer.weight_decay: {low: 1e-3, high: 2e-2, log: true}
