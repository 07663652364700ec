format: 1
kind: published
source: "DGL's example: github.com/dmlc/dgl, examples/pytorch/label_propagation"
model: {alpha: 0.99, steps: 100, operator: renormalised}
