# The whole of Table 1, with the cheapest rows first.
sweeps:
  - model=gcn,cheb,appnp,gat,jknet,pgnn,gcnii dataset=cora,citeseer,pubmed seed=range(50)
