# Zhou et al. (2003). It has no weights, so the optimiser and the trainer play no part.
_target_: pgnn.models.LabelPropagation
alpha: 0.9
steps: 50
operator: symmetric  # symmetric, renormalised, mean or share
