format: 1
kind: published
source: "DGL's example: github.com/dmlc/dgl, examples/pytorch/label_propagation"
model: {alpha: 0.5, steps: 10, operator: renormalised}
