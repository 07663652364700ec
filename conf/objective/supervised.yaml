# Cross-entropy on the training nodes.
_target_: pgnn.training.Supervised
