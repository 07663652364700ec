# PGNN's general form, with one part of Eq. 10 added or changed at a time. Minesweeper's network is
# cut down, for its cost.
sweeps:
  - model=pgnn dataset=chameleon_filtered split.index=range(10)
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.order=3
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.use_b=true
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.lambda_form=fixed
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.t=0
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.weight_form=fixed
  - model=pgnn dataset=chameleon_filtered split.index=range(10) model.laplacian=combinatorial
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.order=3
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.use_b=true
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.lambda_form=node
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.t=0
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.weight_form=fixed
  - model=pgnn dataset=minesweeper split.index=range(3) model.hidden_channels=32 model.num_layers=8 trainer.max_epochs=300 model.laplacian=combinatorial
