format: 1
kind: published
source: "Chien et al. (2021): github.com/jianhao2016/GPRGNN, for their random splits"
model: {alpha: 0.1}
optimizer: {lr: 0.01, weight_decay: 0.0005}
selection: {keep: loss, stop: trend, patience: 200}
trainer: {max_epochs: 1000}
