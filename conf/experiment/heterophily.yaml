# Graphs in which neighbours tend to differ, on their ten stored splits.
sweeps:
  - model=mlp,gcn,pgnn dataset=minesweeper,squirrel_filtered split.index=range(10)
