# Xu et al. (2018), in the form of Rong et al. (2020).
_target_: pgnn.models.JKNet
hidden_channels: 128
num_layers: 4
dropout: 0.5
input_dropout: 0.0
operator: symmetric
self_weight: false
