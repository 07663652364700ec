# DGI's two stages. trainer.max_epochs bounds the first, which sees no label.
_target_: pgnn.training.Infomax
probe_steps: 100
probe_lr: 0.01
