from collections import deque

import numpy as np
import pytest
from scipy.sparse import csr_array

from pgnn.ops.order import local_order
from tests.graphs import adjacency, random_edges


def breadth_first(links):
    order = []
    for root in range(len(links)):
        queue = deque([root])
        while queue:
            node = queue.popleft()
            if node not in order:
                order.append(node)
                queue.extend(np.flatnonzero(links[node]))
    return order


@pytest.mark.parametrize("edges", [0, 15, 40, 300])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_is_breadth_first_with_every_tie_settled_by_the_nodes_number(edges, seed):
    links = adjacency(random_edges(50, edges, seed), 50).numpy()
    assert local_order(csr_array(links)).tolist() == breadth_first(links)
