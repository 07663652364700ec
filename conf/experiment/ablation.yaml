# PGNN with one part of Eq. 10 changed at a time.
sweeps:
  - model=pgnn_literal dataset=cora,citeseer seed=range(10)
  - model=pgnn,pgnn_lite recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.use_b=false recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.order=1 recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.t=0 recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.lambda_form=fixed recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.weight_form=fixed recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.true_j0=true recipe=tuned dataset=cora,citeseer seed=range(10)
  - model=pgnn model.laplacian=combinatorial recipe=tuned dataset=cora,citeseer seed=range(10)
