# Eq. 10's terms, each with room to matter, beside the settings that count for most.
model.order: [2, 3]
model.lambda_form: [node, scalar]
model.lambda_init: {low: 0.8, high: 1.5}
model.lambda_range: {low: 1.05, high: 1.5}
model.t: {low: 1e-4, high: 2e-2, log: true}
model.z_radius: {low: 0.1, high: 0.7}
optimizer.groups.layers.weight_decay: {low: 3e-3, high: 1e-1, log: true}
model.alpha: {low: 0.1, high: 0.25}
