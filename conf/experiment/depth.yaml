# Accuracy against depth. GCN also runs without its recipe, whose stopping rule suits only two layers.
sweeps:
  - model=gcn,gcnii,pgnn model.num_layers=2,4,8,16,32,64 dataset=cora seed=range(3)
  - model=gcn recipe=none model.num_layers=2,4,8,16,32,64 dataset=cora seed=range(3)
