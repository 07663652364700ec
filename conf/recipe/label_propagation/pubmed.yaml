format: 1
kind: published
source: "DGL's example: github.com/dmlc/dgl, examples/pytorch/label_propagation"
model: {alpha: 1.0, steps: 60, operator: renormalised}
