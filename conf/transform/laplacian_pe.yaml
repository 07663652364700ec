# Append the Laplacian's first eigenvectors to the features.
_target_: torch_geometric.transforms.AddLaplacianEigenvectorPE
k: 8
attr_name: null
is_undirected: true
