# GCNII's own settings stay as they are. Only the strengths of Eq. 10's further terms are chosen.
# model.order=2 is left out, as it can double the cost of an epoch.
model.b_gain: [0.0, 0.5, 2.0, 3.0]
model.t: [0.0, 0.002]
