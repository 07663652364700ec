# A floor: it ignores the edges.
_target_: pgnn.models.MLP
hidden_channels: 64
num_layers: 2
dropout: 0.5
input_dropout: null  # null follows dropout
