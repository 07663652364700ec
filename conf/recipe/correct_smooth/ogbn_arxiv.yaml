format: 1
kind: published
source: "Huang et al. (2021): github.com/CUAI/CorrectAndSmooth, for a linear model on the raw features"
model: {num_layers: 1, correct_alpha: 0.87, correct_operator: share, smooth_alpha: 0.81, smooth_operator: symmetric}
