# GRAND's consistency training, for any model that has dropout or augment.* to vary its views.
_target_: pgnn.training.Consistency
views: 2
weight: 1.0
temperature: 0.5
warmup_epochs: 0
confidence: 0.0  # from chance at 0 to certainty at 1: nodes whose target is less sure are left out
balance: 0.0  # from 0 to 1: how far the targets are evened out over the classes
teacher_decay: null  # such as 0.99: the targets come from a moving average of the weights
