# Xu et al. (2019).
_target_: pgnn.models.GIN
hidden_channels: 64
num_layers: 2
learn_epsilon: true
dropout: 0.5
input_dropout: null  # null follows dropout
