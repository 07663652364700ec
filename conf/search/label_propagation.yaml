model.alpha: {low: 0.1, high: 1.0}
model.steps: [2, 10, 50, 100]
model.operator: [symmetric, renormalised, mean, share]
