"""The separated solution satisfies the equations that it was separated into."""

import pytest
import torch
from scipy.special import jv
from torch.testing import assert_close

from pgnn.models.pgnn.theory import angular, radial, separated_solution, temporal
from tests.graphs import random_edges, renormalised

POINTS = torch.linspace(0.1, 2.5, 9, dtype=torch.float64)
LAPLACIAN = torch.eye(9) - renormalised(random_edges(9, 14), 9)
ORDERS = [0, 1, 2, 5]


def with_derivatives(function):
    at = POINTS.clone().requires_grad_()
    value = function(at) + 0 * at**2
    (first,) = torch.autograd.grad(value.sum(), at, create_graph=True)
    return value, first, torch.autograd.grad(first.sum(), at)[0]


@pytest.mark.parametrize("m", ORDERS)
def test_the_true_series_is_bessels_function_and_the_printed_one_only_at_order_1(m):
    expected = torch.tensor(jv(m, POINTS.numpy()))
    assert_close(radial(POINTS.diag(), m).diag(), expected, rtol=0, atol=1e-14)
    assert torch.allclose(radial(POINTS.diag(), m, printed=True).diag(), expected) == (m == 1)


def test_t_satisfies_equation_4():
    value, first, _ = with_derivatives(lambda t: temporal(torch.tensor(1.3).double(), t))
    assert_close(first, -(1.3**2) * value)


@pytest.mark.parametrize("m", ORDERS)
def test_g_satisfies_equation_7(m):
    value, _, second = with_derivatives(lambda theta: angular(theta, m))
    assert_close(second, -(m**2) * value)


@pytest.mark.parametrize("printed", [False, True])
@pytest.mark.parametrize("m", ORDERS)
def test_r_satisfies_equation_7_unless_it_is_misprinted(m, printed):
    value, first, second = with_derivatives(
        lambda r: radial(1.3 * r.diag(), m, printed=printed).diag()
    )
    residual = second * POINTS**2 + first * POINTS + ((1.3 * POINTS) ** 2 - m**2) * value
    assert (residual.abs().max() < 1e-10) == (m == 1 or not printed)


@pytest.mark.parametrize("m", ORDERS)
def test_on_one_node_psi_is_equation_9_in_numbers(m):
    laplacian, x, lam = (torch.tensor(v, dtype=torch.float64) for v in ([[0.64]], [[0.5]], [1.5]))
    theta = torch.arccos(0.8 * lam * x)
    expected = (-(lam**2) * 0.2).exp() * jv(m, 1.2) * ((m * theta).cos() + (m * theta).sin())
    assert_close(separated_solution(laplacian, x, 0.2, lam, m), expected)


def test_on_a_graph_psi_decays_by_the_heat_equation_and_holds_the_papers_b():
    torch.manual_seed(0)
    x, lam = torch.rand(9, 3, dtype=torch.float64) / 10, torch.full((9,), 1.2).double()
    before, psi, after = (separated_solution(LAPLACIAN, x, t, lam, 1) for t in (-1e-5, 0, 1e-5))
    assert_close((after - before) / 2e-5, -(lam[:, None] ** 2) * psi)

    def of_matrix(function, matrix):
        values, vectors = torch.linalg.eigh(matrix)
        return vectors * torch.tensor(function(values.clamp(min=0).numpy())) @ vectors.T

    z = of_matrix(lambda v: v**0.5, LAPLACIAN) @ (lam[:, None] * x)
    sine = of_matrix(lambda v: v**0.5, torch.eye(9) - z @ z.T)
    polar = z @ of_matrix(lambda v: v**-0.5, z.T @ z)
    assert_close(psi, of_matrix(lambda v: jv(1, 1.2 * v**0.5), LAPLACIAN) @ (z + sine @ polar))
    with pytest.raises(ValueError, match="divide X"):
        separated_solution(LAPLACIAN, 100 * x, 0, lam, 1)
