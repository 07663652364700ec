# What ./multirun.sh runs by default.
sweeps:
  - model=pgnn,gcn dataset=cora seed=range(3)
