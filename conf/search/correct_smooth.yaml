model.correct_alpha: {low: 0.1, high: 1.0}
model.correct_operator: [symmetric, mean, share]
model.smooth_alpha: {low: 0.1, high: 1.0}
model.smooth_operator: [symmetric, mean, share]
