# Gasteiger et al. (2019).
_target_: pgnn.models.APPNP
hidden_channels: 64
num_layers: 2
hops: 10
alpha: 0.1
dropout: 0.5
input_dropout: null  # null follows dropout
