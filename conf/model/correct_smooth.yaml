# Huang et al. (2021), on an MLP.
_target_: pgnn.models.CorrectSmooth
hidden_channels: 64
num_layers: 2
dropout: 0.5
correct_alpha: 0.9
correct_operator: mean  # as for label_propagation
smooth_alpha: 0.8
smooth_operator: symmetric
steps: 50
