# Every step sees the whole graph.
