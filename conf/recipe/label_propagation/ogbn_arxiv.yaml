format: 1
kind: published
source: "Huang et al. (2021): github.com/CUAI/CorrectAndSmooth"
model: {alpha: 0.9, steps: 50, operator: share}
