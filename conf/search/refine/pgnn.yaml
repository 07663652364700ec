# The settings of Eq. 10's own terms, for a search that starts from a recipe of pgnn_lite.
model.order: [2, 3, 4]
model.lambda_form: [node, scalar]
model.lambda_init: {low: 0.7, high: 1.6}
model.lambda_range: {low: 1.05, high: 1.5}
model.t: {low: 1e-4, high: 2e-2, log: true}
model.z_radius: {low: 0.2, high: 0.9}
model.weight_form: [full, diagonal]
optimizer.groups.layers.lr: {low: 1e-3, high: 1e-1, log: true}
optimizer.groups.layers.weight_decay: {low: 1e-4, high: 1e-1, log: true}
