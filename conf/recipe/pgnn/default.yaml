format: 1
kind: preset
source: "For any graph that has no recipe of its own. docs/pgnn.md says how it was chosen."
search:
  split: public 0 to 2
  datasets: [texas, cornell, wisconsin, chameleon_filtered, squirrel_filtered]
  inherited:
    - split: public 0
      datasets: [cora, citeseer, pubmed, actor, minesweeper, tolokers, amazon_photo, amazon_computers, coauthor_cs, coauthor_physics]
model: {w0: learned, hidden_channels: 32, num_layers: 4, norm: auto, alpha: 0.1, order: 2, b_gain: 1.5, input_dropout: auto, dropout: 0.3, output_dropout: 0.5}
optimizer:
  groups:
    layers: {match: "layers.*.theta*", weight_decay: 0.0, prior_labels: 200.0}
trainer: {max_epochs: 500}
