# Accuracy against depth.
sweeps:
  - model=gcn,gcnii,pgnn model.num_layers=2,4,8,16,32,64 dataset=cora seed=range(3)
