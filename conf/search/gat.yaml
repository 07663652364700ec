model.hidden_channels: [8, 16]
model.heads: [4, 8]
model.dropout: {low: 0.0, high: 0.8, step: 0.1}
model.input_dropout: {low: 0.0, high: 0.8, step: 0.1}
model.attention_dropout: {low: 0.0, high: 0.8, step: 0.1}
model.value_dropout: {low: 0.0, high: 0.8, step: 0.1}
optimizer.lr: {low: 1e-3, high: 5e-2, log: true}
optimizer.weight_decay: {low: 1e-5, high: 1e-2, log: true}
