model.learning_rate: {low: 0.02, high: 0.2, log: true}
model.num_leaves: {low: 4, high: 64, log: true}
model.min_leaf_size: {low: 5, high: 50, log: true}
model.feature_share: {low: 0.2, high: 1.0}
model.l2: {low: 0.01, high: 30.0, log: true}
