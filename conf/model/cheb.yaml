# Defferrard et al. (2016).
_target_: pgnn.models.ChebNet
hidden_channels: 16
num_layers: 2
order: 2
dropout: 0.5
input_dropout: null  # null follows dropout
bias: true
