# Always the commonest class: the score to be had without learning anything.
_target_: pgnn.models.Majority
