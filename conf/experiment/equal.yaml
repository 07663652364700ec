# Seven models, tuned alike. A trial has one seed on a graph's only split, or else on three of its ten.
sweeps:
  - >-
    model=pgnn,appnp,gcn_star,sage_star,gprgnn,sgformer,mlp dataset=cora,citeseer
    seed=range(10) tune.trials=20 tune.seeds=1
  - >-
    model=pgnn,appnp,gcn_star,sage_star,gprgnn,sgformer,mlp dataset=chameleon_filtered,texas,wisconsin
    split.index=range(10) tune.trials=20 tune.splits=3
