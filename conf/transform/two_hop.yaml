# Also join the nodes that have a neighbour in common.
_target_: torch_geometric.transforms.TwoHop
