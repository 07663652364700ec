# Kipf and Welling (2017).
_target_: pgnn.models.GCN
hidden_channels: 64
num_layers: 2
dropout: 0.5
input_dropout: null  # null follows dropout
bias: true
operator: symmetric
self_weight: false
init: glorot
