# Eq. 10 applied once, with a free W₀ and a random W. It shows why the reading matters.
_target_: pgnn.models.PGNNLiteral
alpha: 0.5
order: 3
lambda_init: 1.4142
t: 0.002
use_b: true
dropout: 0.5
