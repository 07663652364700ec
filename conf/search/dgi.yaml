model.hidden_channels: [128, 256, 512]
optimizer.lr: {low: 2e-4, high: 5e-3, log: true}
objective.probe_steps: [50, 100, 200, 400]
