# The other methods that the paper names. GIND's recipes and figures are for the Geom-GCN splits.
sweeps:
  - model=mlp,sgc,gin,dropedge,dgi,grand,pdegcn dataset=cora,citeseer,pubmed seed=range(10)
  - model=gind dataset=cora,citeseer,pubmed split=geom-gcn split.index=range(10)
