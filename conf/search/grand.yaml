model.hops: {low: 2, high: 10}
model.batch_norm: [false, true]
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 5e-3, high: 0.2, log: true}
augment.drop_node: [0.0]  # The model has its own.
