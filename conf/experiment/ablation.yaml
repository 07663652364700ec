# PGNN with one part of Eq. 10 changed at a time.
sweeps:
  - model=pgnn,pgnn_lite,pgnn_literal dataset=cora,citeseer seed=range(10)
  - model=pgnn model.use_b=false dataset=cora,citeseer seed=range(10)
  - model=pgnn model.order=1 dataset=cora,citeseer seed=range(10)
  - model=pgnn model.t=0 dataset=cora,citeseer seed=range(10)
  - model=pgnn model.lambda_form=fixed dataset=cora,citeseer seed=range(10)
  - model=pgnn model.weight_form=fixed dataset=cora,citeseer seed=range(10)
  - model=pgnn model.true_j0=true dataset=cora,citeseer seed=range(10)
  - model=pgnn model.laplacian=combinatorial dataset=cora,citeseer seed=range(10)
