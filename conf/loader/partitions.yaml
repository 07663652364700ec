# A step trains on a few parts of the graph, as in Cluster-GCN. See docs/large-graphs.md.
parts: null  # null follows from the graph's size and the free memory
parts_a_step: 4
halo: 1.0  # in scoring, so many neighbours are added for each node of the parts
