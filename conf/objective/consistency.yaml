# GRAND's consistency training, for any model that has dropout or augment.* to vary its views.
_target_: pgnn.training.Consistency
views: 2
weight: 1.0
temperature: 0.5
warmup_epochs: 0
