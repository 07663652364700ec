objective.views: [2, 4]
objective.weight: {low: 0.3, high: 2.0, log: true}
objective.temperature: {low: 0.1, high: 0.7, step: 0.1}
augment.drop_node: [0.0, 0.25, 0.5]
